//! What the code shows that no run can, so that an agreement does not settle the matter.

use super::Trial;
use shaders::{Access, Memory, Shader};
use translator::{Declaration, OperandKind};

/// The first blind spot of a trial.
pub fn blind_spot(trial: &Trial) -> Option<String> {
    let mut shaders = [trial.original, trial.port].into_iter().flat_map(|side| side.shaders());
    let unstated = shaders.find_map(unstated_input).map(String::from);
    unstated.or_else(|| trial.shaders().find_map(|[original, port]| likely_race(original, port)))
}

/// What bytecode depends on that no scene can state.
fn unstated_input(shader: &Shader) -> Option<&'static str> {
    shader.dxbc()?.program.declarations().find_map(|declaration| match declaration {
        Declaration::Interface { .. } => {
            Some("it calls class instances, and only the first class of each interface was run")
        }
        Declaration::Input(input) if input.operand.kind == OperandKind::InnerCoverage => {
            Some("it reads inner coverage, which is always 0 without conservative rasterisation")
        }
        _ => None,
    })
}

/// Synchronisation that a port has dropped. The races of bytecode are the interpreter's to find.
fn likely_race(original: &Shader, port: &Shader) -> Option<String> {
    if port.dxbc().is_some() {
        return None;
    }
    let (theirs, ours) = (original.conduct(), port.conduct());
    let has_company = port.interface().threads != Some([1; 3]);
    let lacks_atomics = |memory, name: String| {
        (theirs.does(Access::Atomic, memory) && !ours.does(Access::Atomic, memory))
            .then(|| format!("reads and writes {name} without the atomics that the original uses"))
    };
    let lapse = ours.channels().find_map(|memory| match memory {
        Memory::View(register) => lacks_atomics(memory, register.to_string()),
        Memory::Counter(register) => lacks_atomics(memory, format!("{register}.counter")),
        Memory::Group => (has_company && theirs.orders_group_memory && !ours.orders_group_memory)
            .then(|| "shares workgroup memory with no barrier that covers it".into()),
    })?;
    Some(format!("the port agrees on this driver, but {lapse}, so its threads may race"))
}
