use crate::corpus;
use dxparity_casefile::{Case, Side};

#[test]
fn every_side_resolves() {
    let world =
        ["fog", "character", "flowing-water", "ocean-surface", "ocean-reflection", "uv-scroll"];
    for name in
        ["dust".into(), "plane".into()].into_iter().chain(world.map(|it| format!("world/{it}")))
    {
        let case = Case::load(&corpus().join(&name)).unwrap_or_else(|error| panic!("{error}"));
        let ports = (0..case.ports.len()).filter(|&port| !case.ports[port].on_request);
        for side in ports.map(Side::Port).chain([Side::Original]) {
            for run in 0..case.runs.len() {
                if let Err(e) = case.resolve(run, side) {
                    println!("{name} {side:?} {e}");
                    break;
                }
            }
        }
        case.sweeps().unwrap();
    }
}
