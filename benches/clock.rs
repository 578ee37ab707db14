//! Processor time, which other work on the machine does not add to. Only Linux tells it.

use std::{fs, time::Duration};

/// The numbers of the fields `utime` and `cutime` in proc_pid_stat(5).
const OWN: usize = 14;
const OF_CHILDREN: usize = 16;

/// That of a process which is still running.
#[allow(dead_code, reason = "not every benchmark stops its processes")]
pub fn of_process(id: u32) -> Option<Duration> {
    read(&id.to_string(), OWN)
}

/// That of the processes which this one has waited for.
pub fn of_children() -> Option<Duration> {
    read("self", OF_CHILDREN)
}

/// The sum of a user time and the system time after it, which count hundredths of a second.
fn read(process: &str, field: usize) -> Option<Duration> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    // The second field is a name, which may hold spaces.
    let fields = stat.rsplit_once(") ")?.1.split(' ').skip(field - 3).take(2);
    let ticks = fields.map(|field| field.parse::<u64>().ok()).sum::<Option<u64>>()?;
    Some(Duration::from_millis(10 * ticks))
}
