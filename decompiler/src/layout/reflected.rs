//! The types that reflection gives.

use super::{DataType, Matrix, Member, Struct};
use crate::tree::Scalar;
use translator::{BaseType, Buffer, Type, TypeClass};

impl DataType {
    /// A constant buffer, without the members that hold no 32-bit numbers.
    pub fn of_constants(buffer: &Buffer) -> Self {
        let members = buffer.variables.iter().map(|it| (&it.name, it.offset, &it.ty));
        Self::Struct(Struct { size: buffer.size, ..structure(&buffer.name, members, 16) })
    }

    /// An element of a structured buffer.
    pub fn of_element(buffer: &Buffer, stride: u32) -> Option<Self> {
        let element = convert(&buffer.name, &buffer.variables.first()?.ty, 4)?;
        (element.size() <= stride).then_some(element)
    }
}

fn structure<'a>(
    name: &str,
    members: impl Iterator<Item = (&'a String, u32, &'a Type)>,
    step: u32,
) -> Struct {
    let member = |(name, offset, ty): (&String, u32, _)| {
        Some(Member { name: name.clone(), offset, ty: convert(name, ty, step)? })
    };
    let mut members = Vec::from_iter(
        members.filter_map(member).filter(|it| it.offset % 4 == 0 && it.offset < 1 << 16),
    );
    members.sort_by_key(|it| it.offset);
    let size = members.last().map_or(0, |it| it.offset + it.ty.size());
    Struct { name: name.to_owned(), members, size }
}

/// `step` is what the stride of an array is a multiple of.
fn convert(owner: &str, ty: &Type, step: u32) -> Option<DataType> {
    let scalar = || match ty.base {
        BaseType::Void | BaseType::Double => None,
        BaseType::Int | BaseType::Min12Int | BaseType::Min16Int => Some(Scalar::Int),
        // A `bool` can hold any word, and bytecode reads it as one.
        BaseType::Bool | BaseType::Uint | BaseType::Min16Uint => Some(Scalar::Uint),
        _ => Some(Scalar::Float),
    };
    let vector = |lanes: u32| {
        Some(DataType::Vector(scalar().filter(|_| (1..=4).contains(&lanes))?.times(lanes as usize)))
    };
    let array = |element: DataType, length: u32| {
        let stride = element.size().next_multiple_of(step);
        Some(DataType::array(element, Some(length), stride)).filter(|it| it.size() <= 1 << 16)
    };
    let matrix = |registers: u32, lanes: u32| match scalar()? {
        Scalar::Float if (2..=4).contains(&registers) && (2..=4).contains(&lanes) => {
            let (stride, is_row_major) =
                ((4 * lanes).next_multiple_of(step), ty.class == TypeClass::RowMajorMatrix);
            Some(DataType::Matrix(Matrix { registers, lanes, stride, is_row_major }))
        }
        _ if registers <= 1 => vector(lanes),
        _ => array(vector(lanes)?, registers),
    };
    let element = match ty.class {
        // A port keeps each double as two words.
        TypeClass::Scalar | TypeClass::Vector if ty.base == BaseType::Double => {
            let words = Some(2 * ty.columns as usize).filter(|it| (2..=4).contains(it))?;
            DataType::Vector(Scalar::Uint.times(words))
        }
        TypeClass::Scalar | TypeClass::Vector => vector(ty.columns)?,
        TypeClass::RowMajorMatrix => matrix(ty.rows, ty.columns)?,
        TypeClass::ColumnMajorMatrix => matrix(ty.columns, ty.rows)?,
        TypeClass::Struct => {
            let name = ty.name.clone().unwrap_or_else(|| format!("{owner}_type"));
            let members = ty.members.iter().map(|it| (&it.name, it.offset, &it.ty));
            DataType::Struct(Some(structure(&name, members, step)).filter(|it| it.size > 0)?)
        }
        _ => return None,
    };
    if ty.elements == 0 { Some(element) } else { array(element, ty.elements) }
}
