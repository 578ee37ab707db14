//! The members of a buffer, from its type's offsets and strides.

use super::{Editor, Target, Type};
use crate::{Cause, Member, MemberAxis, MemberScalar, interface::MAX_MEMBERS};
use d3d11::Scalar;
use rspirv::spirv::{Decoration, Word};

const MAX_DEPTH: u32 = 64;

/// How a block is laid out.
pub(super) struct Layout {
    /// The members of the block, or of one element if the block is only an array.
    pub members: Vec<Member>,
    /// The bytes up to the end of its last member; an array without a length counts one element.
    pub size: u32,
    /// The stride, if the block is only an array.
    pub stride: Option<u32>,
    /// Whether it ends with an array without a length.
    pub open: bool,
}

impl Layout {
    /// `as_elements` describes a block that is only an array by its element.
    pub fn of(editor: &Editor, block: Word, as_elements: bool) -> Result<Self, Cause> {
        let (mut ty, mut owner) = (block, None);
        // naga wraps a variable's type in a block whose one member has no name.
        while let Type::Struct(members) = editor.ty(ty)
            && let [only] = members[..]
            && let member = Target::Member(ty, 0)
            && editor.number(member, Decoration::Offset) == Some(0)
            && (editor.name(member).is_none()
                || as_elements && matches!(editor.ty(only), Type::Array { .. }))
        {
            (ty, owner) = (only, Some(member));
        }
        let root = Place { name: String::new(), offset: 0, axes: Vec::new(), owner, depth: 0 };
        let mut walk = Walk { editor, members: Vec::new(), open: false };
        let size = walk.visit(ty, root.clone())?;
        let stride = editor.number(ty, Decoration::ArrayStride).filter(|_| as_elements);
        if stride.is_some() {
            walk.members.clear();
            walk.visit(editor.element(ty), root)?;
        }
        Ok(Self { members: walk.members, size, stride, open: walk.open })
    }
}

#[derive(Clone)]
struct Place {
    name: String,
    offset: u32,
    axes: Vec<MemberAxis>,
    /// The innermost member of a structure, which says how a matrix is laid out.
    owner: Option<Target>,
    depth: u32,
}

struct Walk<'a> {
    editor: &'a Editor,
    members: Vec<Member>,
    open: bool,
}

impl Walk<'_> {
    /// Lists the members of a value, and returns the offset at which it ends.
    fn visit(&mut self, ty: Word, mut place: Place) -> Result<u32, Cause> {
        let editor = self.editor;
        place.depth += 1;
        if place.depth > MAX_DEPTH {
            return Err(too_large());
        }
        match editor.ty(ty) {
            Type::Struct(members) => {
                let mut end = place.offset;
                for (index, member) in (0..).zip(members) {
                    let owner = Target::Member(ty, index);
                    let offset = editor.number(owner, Decoration::Offset).unwrap_or(0);
                    let name = editor.name(owner).map_or_else(|| index.to_string(), str::to_owned);
                    let inner = Place {
                        name: Member::path(&place.name, &name),
                        offset: place.offset.checked_add(offset).ok_or_else(too_large)?,
                        owner: Some(owner),
                        ..place.clone()
                    };
                    end = end.max(self.visit(member, inner)?);
                }
                Ok(end)
            }
            Type::Array { element, count } => {
                self.open |= count.is_none();
                let count = count.unwrap_or(1);
                let stride = editor.number(ty, Decoration::ArrayStride).unwrap_or(0);
                let size = count.checked_mul(stride);
                let end =
                    size.and_then(|size| size.checked_add(place.offset)).ok_or_else(too_large)?;
                if !holds_structures(editor, element) {
                    place.axes.push(MemberAxis { count, stride });
                    return self.visit(element, place);
                }
                for index in (0..count).take(MAX_MEMBERS) {
                    let name = format!("{}[{index}]", place.name);
                    let offset = place.offset + index * stride;
                    if self.members.len() < MAX_MEMBERS {
                        self.visit(element, Place { name, offset, ..place.clone() })?;
                    }
                }
                Ok(end)
            }
            Type::Matrix { column, count: columns } => {
                let Type::Vector { lane, count: rows } = editor.ty(column) else { return Ok(0) };
                let stride =
                    place.owner.and_then(|own| editor.number(own, Decoration::MatrixStride));
                let by_rows = place.owner.is_some_and(|own| editor.has(own, Decoration::RowMajor));
                let (count, lanes) = if by_rows { (rows, columns) } else { (columns, rows) };
                place.axes.push(MemberAxis { count, stride: stride.unwrap_or(16) });
                self.leaf(lane, lanes, place)
            }
            Type::Vector { lane, count } => self.leaf(lane, count, place),
            Type::Number { .. } => self.leaf(ty, 1, place),
            _ => Err(Cause::Unsupported(format!("the type of the member `{}`", place.name))),
        }
    }

    fn leaf(&mut self, lane: Word, count: u32, place: Place) -> Result<u32, Cause> {
        let Type::Number { scalar, bits } = self.editor.ty(lane) else { return Ok(0) };
        let Place { name, offset, mut axes, .. } = place;
        if count > 1 {
            axes.push(MemberAxis { count, stride: bits / 8 });
        }
        let scalar = match (scalar, bits) {
            (Scalar::Float, 16) => MemberScalar::Half,
            (Scalar::Float, 32) => MemberScalar::Float,
            (Scalar::Float, 64) => MemberScalar::Double,
            (Scalar::Int, 32) => MemberScalar::Int,
            (Scalar::Uint, 32) => MemberScalar::Uint,
            _ => return Err(Cause::Unsupported(format!("`{name}`, an integer of {bits} bits,"))),
        };
        let member = Member { name, offset, scalar, axes };
        let end = member.end().ok_or_else(too_large)?;
        self.members.push(member);
        Ok(end)
    }
}

fn holds_structures(editor: &Editor, mut ty: Word) -> bool {
    while let Type::Array { element, .. } = editor.ty(ty) {
        ty = element;
    }
    matches!(editor.ty(ty), Type::Struct(_))
}

fn too_large() -> Cause {
    Cause::Unsupported(format!("a buffer of over 4 GiB or {MAX_DEPTH} nested types"))
}
