//! The two pixel shaders that Vulkan runs in the place of one that the CPU runs.
//!
//! A *fragment* is a pixel of one primitive, and its *key* tells that primitive from the others.

use shaders::{Shader, SystemValue};
use std::{collections::BTreeMap, fmt::Write, sync::Arc};
use translator::{
    Declaration, Dxbc, GlobalFlags, Mask, OperandKind, SystemValue as Declared, assemble,
};

/// The words before the inputs in a fragment's record: x, y, key and `vPrim`.
pub const HEADER: usize = 4;

/// Makes the stand-ins of one pixel shader.
pub struct StandIns<'a> {
    original: &'a Dxbc,
    key_register: u32,
    position_register: u32,
    /// The components that it declares of each `v#`.
    pub inputs: BTreeMap<u32, Mask>,
    /// Its `o#`, `oDepth` and so on.
    pub outputs: Vec<&'a translator::Varying>,
}

impl<'a> StandIns<'a> {
    pub fn new(original: &'a Dxbc, feeder: &Shader, key_register: u32) -> Self {
        let mut fed = feeder.interface().outputs.iter();
        let position = fed.find(|it| it.system == Some(SystemValue::Position));
        let (mut inputs, mut outputs) = (BTreeMap::<_, Mask>::new(), Vec::new());
        for declaration in original.program.declarations() {
            match declaration {
                Declaration::Input(input) if input.operand.kind == OperandKind::Input => {
                    inputs.entry(input.operand.index(0)).or_default().0 |= input.operand.mask().0;
                }
                Declaration::Output(output) => outputs.push(output),
                _ => {}
            }
        }
        let position_register = position.and_then(|it| it.location).unwrap_or_default();
        Self { original, key_register, position_register, inputs, outputs }
    }

    /// The words of a record: after the header, each input and its slopes along x and y.
    pub fn record_words(&self) -> usize {
        HEADER + 12 * self.inputs.len()
    }

    /// Counts fragments in the first word of `u8`, and appends a record of each from the fifth on.
    pub fn recorder(&self) -> Result<Arc<Shader>, shaders::Error> {
        let mut code = format!(
            "dcl_uav_raw u8
            imm_atomic_iadd r1.x, u8, l(0), l(1)
            umin r1.x, r1.x, l({})
            imad r1.x, r1.x, l({}), l(16)
            store_raw u8.xyzw, r1.x, r0\n",
            (1 << 29) / self.record_words(),
            4 * self.record_words()
        );
        for (register, mask) in &self.inputs {
            for opcode in ["mov", "deriv_rtx_fine", "deriv_rty_fine"] {
                code += "iadd r1.x, r1.x, l(16)\n";
                writeln!(code, "{opcode} r0.{mask}, v{register}\nstore_raw u8.xyzw, r1.x, r0").ok();
            }
        }
        self.assemble(&code, false)
    }

    /// Gives each fragment its outputs. `t0` has a word for each pixel, in rows of `width`: the
    /// byte offset in `t1` of its first result. A result is its key, whether it is discarded, the
    /// number of its pixel from 1 and a spare word, then four words for each output.
    pub fn replayer(&self, width: u32) -> Result<Arc<Shader>, shaders::Error> {
        let mut code = format!(
            "dcl_resource_raw t0
            dcl_resource_raw t1
            imad r1.x, r0.y, l({width}), r0.x
            iadd r1.y, r1.x, l(1)
            ishl r1.x, r1.x, l(2)
            ld_raw r1.x, r1.x, t0.xxxx
            loop
              ld_raw r2.xyz, r1.x, t1.xyzx
              ieq r2.x, r2.x, r0.z
              ine r2.z, r2.z, r1.y
              or r2.xy, r2.xyxx, r2.zzzz
              breakc_nz r2.x
              iadd r1.x, r1.x, l({})
            endloop
            discard_nz r2.y\n",
            16 * (1 + self.outputs.len())
        );
        for output in &self.outputs {
            code += "iadd r1.x, r1.x, l(16)\nld_raw r2, r1.x, t1.xyzw\n";
            let from = if output.operand.kind == OperandKind::Output { "r2" } else { "r2.x" };
            writeln!(code, "mov {}, {from}", output.operand).ok();
        }
        self.assemble(&code, true)
    }

    /// `code` finds the header in `r0`, and has the original's inputs and perhaps its outputs.
    fn assemble(&self, code: &str, writes: bool) -> Result<Arc<Shader>, shaders::Error> {
        let Self { original, key_register, position_register, .. } = *self;
        let reads_primitive = original.program.declarations().any(
            |it| matches!(it, Declaration::Input(it) if it.operand.kind == OperandKind::PrimitiveId),
        );
        let listing = format!(
            "ps_5_0
            dcl_input_ps_siv linear noperspective v{position_register}.xyzw, position
            dcl_input_ps constant v{key_register}.x
            ftou r0.xy, v{position_register}.xyxx
            mov r0.z, v{key_register}.x
            mov r0.w, {}
            {code}
            ret",
            if reads_primitive { "vPrim" } else { "l(0)" }
        );
        let bytes = assemble(&listing).expect("the stand-in is well formed");
        let mut dxbc = Dxbc::parse(&bytes).expect("an assembled shader parses");
        for declaration in original.program.declarations() {
            match declaration {
                Declaration::Input(input) if input.system_value == Declared::Position => {}
                Declaration::Input(_) => dxbc.program.declare(declaration.clone()),
                Declaration::Output(_) if writes => dxbc.program.declare(declaration.clone()),
                Declaration::GlobalFlags(flags) if flags.early_depth_stencil() => {
                    dxbc.program.declare(Declaration::GlobalFlags(GlobalFlags(4)));
                }
                _ => {}
            }
        }
        let own = original.signatures.inputs.iter().filter(|it| it.register != position_register);
        dxbc.signatures.inputs.extend(own.cloned());
        dxbc.signatures
            .outputs
            .extend(original.signatures.outputs.iter().filter(|_| writes).cloned());
        Ok(Arc::new(Shader::from_dxbc("stand-in", dxbc)?))
    }
}
