//! What cannot be lifted is an error that names the place.

use super::pixel;
use crate::samples::{container, shader};
use d3d11::{Format, Stage};
use dxparity_translator::lift::Fault;
use dxparity_translator::{LiftOptions, Opcode, OperandKind, lift};

fn fault(listing: &str) -> Fault {
    lift(&shader(listing), &LiftOptions::default()).expect_err("it is refused").fault
}

#[test]
fn an_error_gives_the_instruction_and_its_byte() {
    let listing = pixel("mov r0.x, v0.x\n ld o0.xyzw, r0.xxxx, t3.xyzw");
    let error = lift(&shader(&listing), &LiftOptions::default()).unwrap_err();
    let offset = error.place.as_ref().unwrap().byte_offset.unwrap();
    assert_eq!(container(&listing)[offset], Opcode::Ld as u8);
    let expected = format!(
        "instruction 1 at byte {offset:#x} (`ld o0.xyzw, r0.xxxx, t3.xyzw`): t3 is not declared"
    );
    assert_eq!(error.to_string(), expected);
}

#[test]
fn each_kind_of_fault_is_named() {
    assert_eq!(fault(&pixel("mov o1.x, v0.x")), Fault::Undeclared(OperandKind::Output, 1));
    assert_eq!(fault(&pixel("mov o0.x, vThreadID.x")), Fault::Operand(OperandKind::ThreadId));
    assert_eq!(fault(&pixel("emit")), Fault::Stage(Stage::Pixel));
    assert_eq!(fault(&pixel("call l0\n ret\n label l0\n call l0")), Fault::Recursion);
    assert_eq!(fault("cs_5_0\n ret"), Fault::Declaration("dcl_thread_group"));
    assert!(matches!(fault(&pixel("dcl_temps 5000")), Fault::Limit(4096, _)));
    let patches = "gs_5_0\n dcl_inputprimitive patch16\n dcl_maxout 1\n ret";
    assert!(matches!(fault(patches), Fault::Unsupported(_)));
}

#[test]
fn calls_that_multiply_are_refused_before_a_driver_inlines_them() {
    let level = |n| format!("ret\n label l{n}\n call l{0}\n call l{0}\n", n + 1);
    let body = format!("call l0\n {} ret\n label l24", (0..24).map(level).collect::<String>());
    assert!(matches!(fault(&pixel(&body)), Fault::Limit(0x10_0000, _)));
}

#[test]
fn a_view_must_have_the_type_that_the_shader_loads() {
    let listing = pixel(
        "dcl_uav_typed_buffer (float,float,float,float) u1\n ld_uav_typed o0.x, v0.xxxx, u1.xyzw",
    );
    let (register, format) = ("u1".parse().unwrap(), Format::R32Uint);
    let options = LiftOptions { formats: [(register, format)].into(), ..LiftOptions::default() };
    assert_eq!(
        lift(&shader(&listing), &options).unwrap_err().fault,
        Fault::Format(register, format)
    );
}

#[test]
fn code_or_data_that_would_be_dropped_is_refused() {
    let table = "dcl_immediateConstantBuffer { { 1, 2, 3, 4 } }\n";
    assert_eq!(fault(&pixel(&table.repeat(2))), Fault::Repeated("immediate constant buffer"));
    let hull = |phases| {
        fault(&format!(
            "hs_5_0\n hs_decls\n dcl_tessellator_domain domain_tri
             dcl_tessellator_partitioning partitioning_integer
             dcl_tessellator_output_primitive output_point\n {phases}"
        ))
    };
    let twice = "hs_control_point_phase\n ret\n".repeat(2);
    assert_eq!(hull(twice.as_str()), Fault::Repeated("control-point phase"));
    assert!(matches!(hull("mov r0.x, l(1)\n hs_fork_phase\n ret"), Fault::Nesting(_)));
}
