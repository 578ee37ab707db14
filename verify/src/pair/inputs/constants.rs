//! The constants in the sides' code, which tell of their thresholds.

use super::Generator;
use crate::{
    engine,
    pair::{Error, plan::Plan, scene::SceneBuilder},
};
use shaders::Shader;
use std::{collections::BTreeSet, sync::Arc};

/// The words of the original, and of the port.
pub struct Constants([BTreeSet<u32>; 2]);

impl Constants {
    pub fn of(plan: &Plan) -> Result<Self, Error> {
        let of_side = |side: &Arc<Shader>| match side.dxbc() {
            Some(dxbc) => Ok::<_, Error>({
                let table = dxbc.program.immediate_buffer().as_flattened();
                dxbc.program.constant_words().chain(table.iter().copied()).collect()
            }),
            None => {
                let any = Generator::new(plan, &BTreeSet::new(), 0).next();
                let module = SceneBuilder::new(plan)?.module(side, &any)?;
                Ok(shaders::instrument::constants(&module).map_err(engine::Error::from)?)
            }
        };
        Ok(Self([of_side(&plan.sides[0])?, of_side(&plan.sides[1])?]))
    }

    pub fn all(&self) -> BTreeSet<u32> {
        &self.0[0] | &self.0[1]
    }
}
