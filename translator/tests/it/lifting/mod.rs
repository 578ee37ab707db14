//! What lifted modules hold, checked without a driver. `verify` runs them.

mod mutants;
mod opcodes;
mod refusals;

use crate::properties::lifts_validly;
use crate::samples::{self, shader};
use d3d11::{DescriptorKind as Kind, Module, Scalar, Shape};
use dxparity_translator::lift::{CLASS_INSTANCES, Flush};
use dxparity_translator::{Declaration, Dxbc, LiftOptions, lift};
use spirv::{Capability, Decoration, Op};

#[track_caller]
fn module(listing: &str, options: &LiftOptions) -> Module {
    lift(&shader(listing), options).unwrap_or_else(|error| panic!("{error}"))
}

/// The operands of each instruction of a module that has this opcode.
fn find(module: &Module, op: Op) -> Vec<&[u32]> {
    let (mut rest, mut found) = (&module.words[5..], Vec::new());
    while let [head, ..] = *rest {
        let instruction = rest.split_off(..(head >> 16) as usize).unwrap();
        found.extend((head & 0xFFFF == op as u32).then_some(&instruction[1..]));
    }
    found
}

fn capabilities(module: &Module) -> Vec<Capability> {
    find(module, Op::Capability).iter().map(|it| Capability::from_u32(it[0]).unwrap()).collect()
}

fn pixel(body: &str) -> String {
    format!("ps_5_0\n dcl_input_ps linear v0.xyzw\n dcl_output o0.xyzw\n {body}\n ret")
}

#[test]
fn every_sample_is_valid() {
    let large: [&[u8]; 4] = [
        include_bytes!("../../../../benches/shaders/foliage.dxbc"),
        include_bytes!("../../../../benches/shaders/forward.dxbc"),
        include_bytes!("../../../../benches/shaders/terrain.dxbc"),
        include_bytes!("../../../../benches/shaders/tiled.dxbc"),
    ];
    let large = large.map(|bytes| Dxbc::parse(bytes).unwrap());
    for shader in samples::ALL.map(shader).iter().chain(&large) {
        assert!(lifts_validly(shader), "{:?}", lift(shader, &LiftOptions::default()));
    }
}

#[test]
fn immediates_become_constants_bit_for_bit() {
    let (quiet_nan, signalling_nan, minus_zero) = (0xFFC1_2345, 0x7F80_0001, 0x8000_0000);
    for bits in [quiet_nan, signalling_nan, minus_zero, 0x0000_0003, 0x807F_FFFE, 0x3800_0100_u32] {
        for instruction in [
            "mov o0.x, #",
            "mov_sat o0.x, #",
            "mul o0.x, v0.x, #",
            "add o0.x, -#, v0.x",
            "mad o0.x, #, #, #",
            "max o0.x, v0.x, #",
            "lt o0.x, v0.x, #",
            "movc o0.x, v0.x, #, v0.y",
            "ishl o0.x, v0.x, #",
            "ftoi o0.x, #",
        ] {
            let listing = pixel(&instruction.replace('#', &format!("l({bits:#010x})")));
            for flush in [Flush::Everything, Flush::Operands, Flush::Nothing] {
                let module = module(&listing, &LiftOptions { flush, ..LiftOptions::default() });
                assert!(find(&module, Op::Constant).iter().any(|it| it[2] == bits), "{listing}");
            }
        }
    }
}

#[test]
fn arithmetic_is_written_step_by_step_and_may_not_be_fused() {
    let listing = pixel("mad r0.x, v0.x, v0.y, v0.z\n dp3 o0.x, r0.xxxx, v0.xyzx");
    let module = module(&listing, &LiftOptions::default());
    let (products, sums) = (find(&module, Op::FMul), find(&module, Op::FAdd));
    assert_eq!((products.len(), sums.len()), (4, 3));
    let decorations = find(&module, Op::Decorate);
    for step in products.iter().chain(&sums) {
        assert!(decorations.contains(&&[step[1], Decoration::NoContraction as u32][..]));
    }
}

#[test]
fn a_value_is_flushed_once_and_only_if_it_may_be_a_denormal() {
    let flushes = |body, flush| {
        let [inline, calls] =
            [(true, Op::BitwiseOr), (false, Op::FunctionCall)].map(|(inline_flushes, op)| {
                let options = LiftOptions { flush, inline_flushes, ..LiftOptions::default() };
                find(&module(&pixel(body), &options), op).len()
            });
        assert_eq!(inline, calls);
        calls
    };
    let twice = "mul r0.x, v0.x, v0.x\n mul o0.x, r0.x, v0.x";
    let counts = [Flush::Everything, Flush::Operands, Flush::Nothing].map(|it| flushes(twice, it));
    assert_eq!(counts, [3, 1, 0]);
    assert_eq!(flushes("mov o0.xyzw, v0.xyzw", Flush::Everything), 0);
    assert_eq!(flushes("utof r0.x, v0.x\n mad o0.x, r0.x, r0.x, l(0.5)", Flush::Everything), 0);
}

#[test]
fn lines_are_instruction_numbers() {
    let listing = pixel("mov r0.x, v0.x\n if_nz r0.x\n add o0.x, r0.x, v0.y\n endif");
    let numbered = module(&listing, &LiftOptions { lines: true, ..LiftOptions::default() });
    let lines: Vec<_> = find(&numbered, Op::Line).iter().map(|it| it[1]).collect();
    assert_eq!(lines, [0, 1, 2, 3, 4]);
    assert!(find(&module(&listing, &LiftOptions::default()), Op::Line).is_empty());
}

#[test]
fn a_plain_shader_needs_no_optional_feature() {
    let module = module(&pixel("mul o0.xyzw, v0.xyzw, v0.wzyx"), &LiftOptions::default());
    let always =
        [Capability::Shader, Capability::SignedZeroInfNanPreserve, Capability::RoundingModeRTE];
    assert_eq!(capabilities(&module), always);
}

/// Each descriptor's register, set, binding, count and kind.
fn bindings(module: &Module) -> Vec<(String, u32, u32, u32, Kind)> {
    let rows = module.descriptors.iter();
    rows.map(|it| (it.register.to_string(), it.set, it.binding, it.count, it.kind)).collect()
}

#[test]
fn a_binding_follows_from_its_register() {
    let listing = "cs_5_0
        dcl_constantbuffer cb2[1], immediateIndexed
        dcl_constantbuffer cb5[1], immediateIndexed
        dcl_sampler s3, mode_default
        dcl_resource_texture2d (float,float,float,float) t7
        dcl_uav_structured u1, 4
        dcl_thread_group 1, 1, 1
        sample_l r0.x, cb2[2].xyxx, t7.xyzw, s3, l(0)
        imm_atomic_alloc r0.y, u1
        store_structured u1.x, r0.y, l(0), r0.x
        ret";
    let expected = [
        ("t7".into(), 0, 39, 1, Kind::SampledImage(Shape::D2, Scalar::Float)),
        ("cb2".into(), 0, 2, 1, Kind::UniformBuffer(48)),
        ("s3".into(), 0, 19, 1, Kind::Sampler),
        ("u1".into(), 0, 225, 1, Kind::Counter),
        ("u1".into(), 0, 161, 1, Kind::StorageBuffer),
    ];
    assert_eq!(bindings(&module(listing, &LiftOptions::default())), expected);
}

#[test]
fn a_range_is_an_array_unless_the_bound_slots_are_known() {
    let listing = "cs_5_1
        dcl_uav_raw U0[100:*], space=3
        dcl_input vThreadID.x
        dcl_thread_group 1, 1, 1
        mov r0.x, vThreadID.x
        store_raw U0[r0.x + 100].x, l(0), r0.x
        ret";
    let storage =
        |name: &str, binding, count| (name.into(), 3, binding, count, Kind::StorageBuffer);
    let alone = module(listing, &LiftOptions::default());
    assert_eq!(bindings(&alone), [storage("u100,space3", 288, 0)]);

    let bound = ["u5,space3", "u101,space3", "u200,space3", "u102"].map(|it| it.parse().unwrap());
    let known = module(listing, &LiftOptions { bound: Some(bound.into()), ..Default::default() });
    assert_eq!(bindings(&known), [storage("u101,space3", 288, 1), storage("u200,space3", 289, 1)]);
    assert!(!capabilities(&known).contains(&Capability::StorageBufferArrayDynamicIndexing));
}

#[test]
fn class_instances_come_from_a_constant_buffer() {
    let module = module(include_str!("../../listings/classes.asm"), &LiftOptions::default());
    assert!(module.descriptors.iter().map(|it| it.register).eq([CLASS_INSTANCES]));
}

#[test]
fn the_module_grows_in_step_with_the_shader() {
    let words = |copies| {
        let step = "if_nz r0.x\n mad r0.xyzw, r0.yzwx, v0.xyzw, r1.xyzw\n mov r1.x, r0.w\n endif\n";
        module(&pixel(&step.repeat(copies)), &LiftOptions::default()).words.len()
    };
    let [short, middle, long] = [2, 1002, 12_502].map(words);
    assert_eq!((long - short) * 1000, (middle - short) * 12_500);
}

#[test]
fn temporaries_past_their_declaration_are_like_the_others() {
    let listing = pixel("mov r7, v0\n if_nz v0.x\n mul r7, r7, r1\n endif\n mov o0, r7");
    let mut edited = shader(&listing);
    let declarations = &mut edited.program.phases[0].declarations;
    *declarations.last_mut().unwrap() = Declaration::Temps(2);
    let options = LiftOptions::default();
    assert_eq!(lift(&edited, &options).unwrap().words, module(&listing, &options).words);
}

#[test]
fn a_module_does_not_depend_on_what_its_thread_lifted_before() {
    let alone = |listing| std::thread::spawn(move || module(listing, &LiftOptions::default()));
    for listing in samples::ALL {
        let refused = pixel("mov r0, v0\n if_nz r0.x\n mov o0, r0\n emit\n endif");
        lift(&shader(&refused), &LiftOptions { lines: true, ..Default::default() }).unwrap_err();
        let words = module(listing, &LiftOptions::default()).words;
        assert_eq!(words, alone(listing).join().unwrap().words);
    }
}

#[test]
fn a_sample_of_an_input_runs_before_the_branch_in_its_tiled_form_too() {
    let body = "dcl_sampler s0, mode_default
        dcl_resource_texture2d (float,float,float,float) t0
        if_nz v0.w
          sample_cl_s o0.xyz, o0.w, v0.xyxx, t0.xyzw, s0, l(1.0)
        endif";
    let module = module(&pixel(body), &LiftOptions::default());
    let start = |op| find(&module, op)[0].as_ptr();
    assert!(start(Op::ImageSampleImplicitLod) < start(Op::BranchConditional));
    assert!(find(&module, Op::Constant).iter().any(|it| it[2] == u32::MAX));
}

#[test]
fn an_assembled_load_of_several_channels_leaves_its_format_open() {
    let is_open = |mask| {
        let load = format!("ld_uav_typed o0.{mask}, v0.xxxx, u1.xyzw");
        let listing = pixel(&format!("dcl_uav_typed_buffer (float) u1\n {load}"));
        let module = module(&listing, &LiftOptions::default());
        capabilities(&module).contains(&Capability::StorageImageReadWithoutFormat)
    };
    assert_eq!(["x", "xy"].map(is_open), [false, true]);
}
