//! The memory of a process and all that it starts, from `/proc`.

use std::{fs, thread, time::Duration};

/// The largest sum of resident bytes until the process ends. Shared libraries count once for each
/// process, so this errs high.
pub fn peak(root: u32) -> u64 {
    let mut peak = 0;
    loop {
        let processes: Vec<_> = fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .filter_map(|entry| Process::read(entry.ok()?.file_name().to_str()?.parse().ok()?))
            .collect();
        let Some(root) = processes.iter().find(|process| process.id == root) else { return peak };
        peak = peak.max(root.with_descendants(&processes));
        thread::sleep(Duration::from_millis(200));
    }
}

struct Process {
    id: u32,
    parent: u32,
    resident: u64,
}

impl Process {
    fn read(id: u32) -> Option<Self> {
        let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
        let field = |name| status.split_once(name)?.1.split_whitespace().next()?.parse().ok();
        Some(Self { id, parent: field("\nPPid:")?, resident: u64::from(field("\nVmRSS:")?) * 1024 })
    }

    fn with_descendants(&self, all: &[Self]) -> u64 {
        let children = all.iter().filter(|process| process.parent == self.id);
        self.resident + children.map(|child| child.with_descendants(all)).sum::<u64>()
    }
}
