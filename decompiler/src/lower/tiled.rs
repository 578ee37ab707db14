//! The status of a read from a tiled resource, which only HLSL has.

use super::Lowerer;
use crate::{
    Result,
    graph::{Id, Kind},
    tree::{Expr, Scalar, Statement},
};

impl Lowerer<'_> {
    /// Readies a variable for the status of a texel's read, if that is used.
    pub(super) fn declare_status(&mut self, lanes: &[Id]) -> bool {
        let is_asked = self.statuses.contains_key(&lanes[0])
            && matches!(self.graph[lanes[0]].kind, Kind::Lane(..));
        if is_asked {
            let status = self.body.add_local(Scalar::Uint.times(1), Some("status".to_owned()));
            self.block.push(Statement::Declare(self.body.locals.len() - 1, None));
            self.status = Some(Expr::text(status.ty, "$0", [status]));
            self.statuses.insert(lanes[0], self.status.clone());
        }
        is_asked
    }

    pub(super) fn is_mapped(&mut self, read: Id) -> Result<Expr> {
        let node = &self.graph[read];
        match (self.statuses[&read].clone(), node.kind) {
            (Some(status), _) => {
                Ok(Expr::text(Scalar::Bool.times(1), "CheckAccessFullyMapped($0)", [status]))
            }
            // Words are read member by member, which gives no status.
            (_, Kind::Read(place)) => self.is_element_mapped(place, &node.operands),
            _ => {
                let what = "the status of a slot that an index picks".to_owned();
                Err(ir::Error::Unsupported(what).into())
            }
        }
    }
}
