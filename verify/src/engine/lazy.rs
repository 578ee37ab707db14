//! The device of a check, which a port that is proved may never need.

use super::Engine;
use runtime::{Device, DeviceKind, Identity, Options};
use std::sync::OnceLock;

/// An engine whose device is opened when it is first asked for.
pub struct LazyEngine {
    options: Options,
    wants_twin: bool,
    engine: OnceLock<runtime::Result<Engine>>,
}

impl LazyEngine {
    /// With `wants_twin`, a software driver is opened twice, so that both sides compile at once.
    pub fn new(options: Options, wants_twin: bool) -> Self {
        Self { options, wants_twin, engine: OnceLock::new() }
    }

    /// The engine, or why its device did not open.
    pub fn get(&self) -> runtime::Result<&Engine> {
        let open = || {
            let engine = Engine::new(Device::open(&self.options)?);
            Ok(match self.wants_twin && engine.device().identity().kind == DeviceKind::Cpu {
                true => engine.with_twin(Device::open(&self.options)?),
                false => engine,
            })
        };
        self.engine.get_or_init(open).as_ref().map_err(Clone::clone)
    }

    /// The device, if it was opened.
    pub fn identity(&self) -> Option<Identity> {
        Some(self.opened()?.device().identity().clone())
    }

    /// Whether the device was opened, and the driver has given up on it.
    pub fn is_lost(&self) -> bool {
        self.opened().is_some_and(Engine::is_lost)
    }

    fn opened(&self) -> Option<&Engine> {
        self.engine.get()?.as_ref().ok()
    }
}
