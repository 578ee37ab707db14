//! A load from a typed UAV gives what its format kept of a store in the same pass.

use super::inputs::Inputs;
use crate::ENGINE;
use d3d11::{Format, Stage};
use dxparity_verify::selftest::{Kernel, Output};

const CODE: &str = "
    dcl_constantbuffer cb0[768], dynamicIndexed
    dcl_uav_typed_buffer (float,float,float,float) u0
    store_uav_typed u0.xyzw, r31.xxxx, cb0[r31.x]
    ld_uav_typed r0, r31.xxxx, u0.xyzw
    ishl r1.x, r31.x, l(4)
    store_raw u7.xyzw, r1.x, r0
    ret";

#[test]
fn a_store_is_rounded_before_it_is_loaded() {
    use Format::*;
    let values = Inputs::random(1).vectors.as_flattened().as_flattened().to_vec();
    for format in
        [R16Float, R16G16B16A16Float, R11G11B10Float, R8Unorm, R10G10B10A2Unorm, R8G8Snorm]
    {
        let output = Output::Words(values.len());
        let mut kernel = Kernel::new(Stage::Compute, values.len() as u32 / 4, output, CODE);
        kernel.bind_buffer("cb0", values.clone(), None);
        kernel.bind_buffer("u0", vec![0; values.len()], Some(format));
        let (expected, (found, _)) =
            (kernel.on_cpu(|_, _| {}).unwrap(), kernel.on_vulkan(&ENGINE).unwrap());
        for ((&stored, &expected), &found) in values.iter().zip(expected.words()).zip(found.words())
        {
            // The device divides a code by its range, which may be an ULP out.
            let is_near = expected.abs_diff(found) <= 2;
            let are_nan = [expected, found].iter().all(|&bits| f32::from_bits(bits).is_nan());
            assert!(
                is_near || are_nan,
                "{format}: {stored:#x} gives {found:#x}, not {expected:#x}"
            );
        }
    }
}
