//! What the code shows that no run can, so that an agreement does not settle the matter.

use super::Trial;
use crate::verdict::Doubt;
use shaders::{Access, Memory, Shader};
use translator::{Declaration, OperandKind};

/// The first blind spot of a trial.
pub fn blind_spot(trial: &Trial) -> Option<Doubt> {
    let mut shaders = [trial.original, trial.port].into_iter().flat_map(|side| side.shaders());
    let unstated = shaders.find_map(unstated_input);
    unstated.or_else(|| trial.shaders().find_map(|[original, port]| likely_race(original, port)))
}

/// What bytecode depends on that no scene can state.
pub fn unstated_input(shader: &Shader) -> Option<Doubt> {
    shader.dxbc()?.program.declarations().find_map(|declaration| match declaration {
        Declaration::Interface { .. } => Some(Doubt::ClassInstances),
        Declaration::Input(input) if input.operand.kind == OperandKind::InnerCoverage => {
            Some(Doubt::InnerCoverage)
        }
        _ => None,
    })
}

/// Synchronisation that a port has dropped. The races of bytecode are the interpreter's to find.
fn likely_race(original: &Shader, port: &Shader) -> Option<Doubt> {
    if port.dxbc().is_some() {
        return None;
    }
    let (theirs, ours) = (original.effects(), port.effects());
    let has_company = port.interface().threads != Some([1; 3]);
    let lacks_atomics = |memory, register, is_counter| {
        (theirs.does(Access::Atomic, memory) && !ours.does(Access::Atomic, memory))
            .then_some(Doubt::NoAtomics { register, is_counter })
    };
    ours.channels().find_map(|memory| match memory {
        Memory::View(register) => lacks_atomics(memory, register, false),
        Memory::Counter(register) => lacks_atomics(memory, register, true),
        Memory::Group => (has_company && theirs.orders_group_memory && !ours.orders_group_memory)
            .then_some(Doubt::NoBarrier),
    })
}
