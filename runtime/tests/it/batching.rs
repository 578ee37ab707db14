//! Many jobs, many threads, and what is kept between them.

use crate::{passes::scale, rig::*};
use dxparity_runtime::{Clock, Device, Job, Options};

const TARGET: &[ResourceId] = &[ResourceId(0)];

/// Multiplies a texture of `value` by `factor`.
fn product(value: f32, factor: f32, size: u32) -> Rig {
    let mut rig = Rig::default();
    let target = rig.target(Format::R32Float, 1, 1);
    let texels = vec![value; (size * size) as usize];
    let texture = rig.texture(TextureDesc::flat(Format::R32Float, size, size), &texels);
    scale(&mut rig, &texture, &target, factor);
    rig
}

fn run_all(device: &Device, rigs: &[Rig]) -> (Vec<f32>, dxparity_runtime::Timing) {
    let jobs: Vec<_> = rigs.iter().map(|rig| Job { scene: &rig.scene, read: TARGET }).collect();
    let (results, timing) = device.run_timed(&jobs).unwrap();
    (results.iter().map(|it| f32::from_bits(it[0].words()[0])).collect(), timing)
}

#[test]
fn jobs_keep_their_own_results_across_submissions_and_threads() {
    std::thread::scope(|scope| {
        for factor in [2.0, 3.0, 5.0] {
            scope.spawn(move || {
                let rigs: Vec<_> = (0..300).map(|job| product(job as f32, factor, 2)).collect();
                let expected: Vec<_> = (0..300).map(|job| job as f32 * factor).collect();
                assert_eq!(run_all(&DEVICE, &rigs).0, expected);
            });
        }
    });
}

#[test]
fn a_kept_texture_is_never_mistaken_for_a_later_one() {
    for value in 0..20 {
        assert_eq!(run_all(&DEVICE, &[product(value as f32, 1.0, 64)]).0, [value as f32]);
    }
}

#[test]
fn jobs_that_share_bytes_do_not_see_each_others_writes() {
    let mut rig = Rig::default();
    let target = rig.texture(TextureDesc::flat(Format::R32Float, 1, 1), &[1f32]);
    let add = Equation { src: BlendFactor::One, dest: BlendFactor::One, op: BlendOp::Add };
    rig.fill(&target, [1.0; 4]).targets.get_mut(&0).unwrap().blend =
        Some(Blend { color: add, alpha: add });
    assert_eq!(run_all(&DEVICE, &[rig.clone(), rig]).0, [2.0, 2.0]);
}

#[test]
fn timing_by_the_processor_changes_no_result() {
    let device = Device::open(&Options { clock: Clock::Processor, ..options() }).unwrap();
    let (results, timing) = run_all(&device, &[product(2.0, 3.0, 4), product(5.0, 7.0, 2)]);
    assert_eq!((&results[..], timing.device.is_zero()), (&[6.0, 35.0][..], false));
}

#[test]
fn short_submissions_change_no_result() {
    // Each pass is cheap, but might cover its large target with every one of its instances.
    let costly = |value: f32| {
        let mut rig = Rig::default();
        let target = rig.target(Format::R32Float, 512, 512);
        let add = Equation { src: BlendFactor::One, dest: BlendFactor::One, op: BlendOp::Add };
        for _ in 0..2 {
            let draw = rig.fill(&target, [value; 4]);
            draw.targets.get_mut(&0).unwrap().blend = Some(Blend { color: add, alpha: add });
            (draw.viewport, draw.call.instances) = (Viewport::covering(1, 1), 256);
        }
        rig
    };
    let rigs = [product(2.0, 3.0, 4), costly(1.0), costly(2.0), product(5.0, 7.0, 2)];
    for clock in [Clock::Device, Clock::Processor] {
        let device = Device::open(&Options { clock, short_submissions: true, ..options() });
        assert_eq!(run_all(&device.unwrap(), &rigs).0, [6.0, 512.0, 1024.0, 35.0]);
    }
}

#[test]
fn an_equal_module_is_not_compiled_again() {
    let device = Device::open(&options()).unwrap();
    assert!(!run_all(&device, &[product(1.0, 1.0, 1)]).1.compile.is_zero());
    assert!(run_all(&device, &[product(2.0, 3.0, 4)]).1.compile.is_zero());
}
