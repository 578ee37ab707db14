//! Shares jobs between two handles of one device, so that each shader keeps to one of them.

use super::Request;
use d3d11::Bytes;
use runtime::{Device, Job, Timing};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, PoisonError};

pub struct Twin {
    pub device: Device,
    /// Whether each shader, by its hash, runs here.
    owned: Mutex<FxHashMap<String, bool>>,
}

impl Twin {
    pub fn new(device: Device) -> Self {
        Self { device, owned: Mutex::default() }
    }

    /// Runs the job of each request, here or on `other`.
    pub fn share(
        &self,
        other: &Device,
        requests: &[Request],
        jobs: &[Job],
    ) -> runtime::Result<(Vec<Vec<Bytes>>, Timing)> {
        let owned: Vec<_> = requests.iter().map(|request| self.owns(request)).collect();
        let run = |device: &Device, is_own: bool| {
            let share: Vec<_> = jobs
                .iter()
                .zip(&owned)
                .filter(|(_, own)| **own == is_own)
                .map(|(job, _)| *job)
                .collect();
            if share.is_empty() { Ok(Default::default()) } else { device.run_timed(&share) }
        };
        let (theirs, ours) = rayon::join(|| run(other, false), || run(&self.device, true));
        let [(theirs, their_time), (ours, our_time)] = [theirs?, ours?];
        let mut results = [theirs.into_iter(), ours.into_iter()];
        let timing = Timing {
            compile: their_time.compile + our_time.compile,
            device: their_time.device + our_time.device,
        };
        Ok((owned.into_iter().filter_map(|own| results[usize::from(own)].next()).collect(), timing))
    }

    /// Shaders take turns as they first appear.
    fn owns(&self, request: &Request) -> bool {
        let Some(last) = request.scene.stages().next_back() else {
            return false;
        };
        let mut owned = self.owned.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = owned.len() % 2 == 1;
        *owned.entry(last.shader.sha256().to_owned()).or_insert(turn)
    }
}
