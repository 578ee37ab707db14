//! What keeps a port from taking the original's place, whatever it computes.

use shaders::{ResourceKind, Shader, SystemValue};
use std::mem::discriminant;

/// One view or target cannot serve two declarations that differ in these ways.
pub fn misfits(original: &Shader, port: &Shader) -> Vec<String> {
    let mut misfits = Vec::new();
    let are_bytecode = original.dxbc().is_some() && port.dxbc().is_some();
    for theirs in &original.interface().resources {
        let Some(ours) = port.interface().resource(theirs.register) else { continue };
        let fits = match (theirs.kind, ours.kind) {
            (
                ResourceKind::Texture { shape, scalar, .. },
                ResourceKind::Texture { shape: own, scalar: read, .. },
            ) => (shape, scalar) == (own, read),
            (ResourceKind::Typed(_) | ResourceKind::Sampler { .. }, _) if are_bytecode => {
                theirs.kind == ours.kind
            }
            _ => !are_bytecode || discriminant(&theirs.kind) == discriminant(&ours.kind),
        };
        if !fits {
            misfits.push(format!(
                "{} is a {} in the port, not a {}",
                theirs.register, ours.kind, theirs.kind
            ));
        }
    }
    let targets = |shader: &'_ Shader| {
        let outputs = shader.interface().outputs.iter();
        outputs
            .filter(|it| it.system == Some(SystemValue::Target))
            .filter_map(|it| Some((it.location?, it.scalar)))
            .collect::<Vec<_>>()
    };
    for (slot, scalar) in targets(original) {
        if let Some((_, own)) =
            targets(port).into_iter().find(|&(at, own)| at == slot && own != scalar)
        {
            misfits.push(format!("the port writes {own} to target {slot}, not {scalar}"));
        }
    }
    misfits
}
