//! Paths into buffers, and products with the matrices in them.

use super::Lowerer;
use crate::{
    Language::{Glsl, Hlsl, Wgsl},
    Result,
    graph::{Buffer, Id, Place, Product},
    layout::{Matrix, Path, Step, Subscript},
    names::snake_case,
    tree::{Expr, Scalar, Type},
};

impl<'a> Lowerer<'a> {
    pub(super) fn path(&self, place: Place) -> Path<'a> {
        let ty = self.module.resources.words(place.buffer).ty.as_ref();
        ty.and_then(|it| it.locate(place)).expect("a buffer's type holds every place that is used")
    }

    pub(super) fn place_of(&self, id: Id) -> Place {
        self.graph[id].place().expect("only accesses to buffers are asked")
    }

    /// Whether two accesses go to lanes of one vector.
    pub(super) fn are_one_member(&self, a: Id, b: Id) -> bool {
        let (resources, [p, q]) = (&self.module.resources, [a, b].map(|it| self.place_of(it)));
        let indices = |id: Id, place: Place| &self.graph[id].operands[..place.indices()];
        (p.buffer, indices(a, p)) == (q.buffer, indices(b, q))
            && (resources.counts_bytes(p.buffer) || resources.are_one_vector(p, q))
    }

    /// What to call a variable that holds a member.
    pub(super) fn name_for(&self, place: Place) -> Option<String> {
        let path = self.module.resources.words(place.buffer).ty.as_ref()?.locate(place)?;
        let member = path.steps.into_iter().rev().find_map(|step| match step {
            Step::Member(name) => Some(name),
            _ => None,
        });
        let is_invented = |name: &&str| {
            name.len() == 1 || name.strip_prefix("at").is_some_and(|it| it.parse::<u32>().is_ok())
        };
        member.filter(|it| !is_invented(it)).map(snake_case)
    }

    /// Reads words with the same indices.
    pub(super) fn read(&mut self, ids: &[Id]) -> Result<Expr> {
        let (mut parts, scalar) = (Vec::new(), self.graph[ids[0]].scalar.unwrap_or(Scalar::Uint));
        for run in Vec::from_iter(ids.chunk_by(|&a, &b| self.are_one_member(a, b))) {
            let (place, indices) = (self.place_of(run[0]), &self.graph[run[0]].operands);
            parts.push(if self.module.resources.counts_bytes(place.buffer) {
                self.load_bytes(run)?
            } else {
                let (path, lanes) = (
                    self.path(place),
                    Vec::from_iter(run.iter().map(|&it| self.path(self.place_of(it)).lane)),
                );
                let vector = self.reference(place.buffer, &path.steps, indices, path.vector)?;
                match path.is_atomic && self.language == Wgsl {
                    true => Expr::text(path.vector, "atomicLoad(&$0)", [vector]),
                    false => vector.swizzle(&lanes),
                }
            });
        }
        let is_mixed = parts.iter().any(|it| it.ty.scalar != parts[0].ty.scalar);
        Ok(Expr::construct(
            parts.into_iter().map(|it| if is_mixed { it.cast(scalar) } else { it }).collect(),
        ))
    }

    fn load_bytes(&mut self, ids: &[Id]) -> Result<Expr> {
        let offsets = Vec::from_iter(ids.iter().map(|&it| self.place_of(it).offset));
        let (first, last) = offsets
            .iter()
            .fold((i64::MAX, i64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
        if last - first >= 16 {
            return Ok(Expr::construct(
                ids.chunks(1).map(|it| self.load_bytes(it)).collect::<Result<_>>()?,
            ));
        }
        let (place, width) =
            (Place { offset: first, ..self.place_of(ids[0]) }, (last - first) as usize / 4 + 1);
        let load =
            self.byte_access(place, &self.graph[ids[0]].operands, "Load", width, Vec::new())?;
        Ok(load.swizzle(&Vec::from_iter(offsets.iter().map(|it| ((it - first) / 4) as u8))))
    }

    /// Calls a method of a `ByteAddressBuffer`, on a number of words.
    pub(super) fn byte_access(
        &mut self,
        place: Place,
        indices: &[Id],
        method: &str,
        width: usize,
        mut operands: Vec<Expr>,
    ) -> Result<Expr> {
        operands.insert(
            0,
            self.subscript(Subscript { constant: place.offset, factors: place.strides }, indices)?,
        );
        let name = &self.module.resources.words(place.buffer).name;
        let count = if width == 1 { String::new() } else { width.to_string() };
        let list = Vec::from_iter((0..operands.len()).map(|at| format!("${at}"))).join(", ");
        Ok(Expr::text(
            Scalar::Uint.times(width),
            format!("{name}.{method}{count}({list})"),
            operands,
        ))
    }

    /// Whether the element that starts at a place is mapped, or in a raw buffer the word.
    pub(super) fn is_element_mapped(&mut self, place: Place, indices: &[Id]) -> Result<Expr> {
        let own = self.module.resources.words(place.buffer);
        let unit = if own.is_raw { 1 } else { own.stride };
        let (constant, factors) =
            (place.offset / i64::from(unit), place.strides.map(|it| it / unit));
        let index = self.subscript(Subscript { constant, factors }, indices)?;
        let function = self.helpers.hlsl_is_mapped(own);
        Ok(Expr::text(Scalar::Bool.times(1), format!("{function}($0)"), [index]))
    }

    fn subscript(&mut self, subscript: Subscript, indices: &[Id]) -> Result<Expr> {
        let terms =
            Vec::from_iter(indices.iter().copied().zip(subscript.factors).filter(|it| it.1 != 0));
        let ty = self.integer_type(&Vec::from_iter(terms.iter().map(|it| it.0))).times(1);
        let mut parts = Vec::new();
        for (index, factor) in terms {
            let index = self.vector(&[index], ty.scalar)?;
            self.suggest(&index, Some("index"));
            parts.push(if factor == 1 {
                index
            } else {
                index.binary("*", Expr::literal(ty, factor))
            });
        }
        parts.extend(
            (subscript.constant != 0 || parts.is_empty())
                .then(|| Expr::literal(ty, subscript.constant as u32)),
        );
        let first = parts.remove(0);
        Ok(parts.into_iter().fold(first, |sum, it| sum.binary("+", it)))
    }

    /// What some steps lead to in a buffer.
    pub(super) fn reference(
        &mut self,
        buffer: Buffer,
        steps: &[Step],
        indices: &[Id],
        ty: Type,
    ) -> Result<Expr> {
        let has_name = self.language == Wgsl || !matches!(buffer, Buffer::Constants(_));
        let mut text =
            if has_name { self.module.resources.words(buffer).name.clone() } else { String::new() };
        if self.language == Glsl
            && matches!(buffer, Buffer::Memory(ir::Memory::View(_) | ir::Memory::Counter(_)))
        {
            text += ".data";
        }
        let mut operands = Vec::new();
        for step in steps {
            let subscript = match *step {
                Step::Member(name) => {
                    text = if text.is_empty() { name.to_owned() } else { format!("{text}.{name}") };
                    continue;
                }
                Step::Register(Matrix { is_row_major: false, .. }, subscript)
                    if self.language == Hlsl =>
                {
                    text = format!("transpose({text})");
                    subscript
                }
                Step::Register(_, subscript) | Step::Element(subscript) => subscript,
            };
            if subscript.factors == [0; 3] {
                text += &format!("[{}]", subscript.constant as u32);
            } else {
                text += &format!("[${}]", operands.len());
                operands.push(self.subscript(subscript, indices)?);
            }
        }
        Ok(Expr::text(ty, text, operands))
    }

    pub(super) fn product(
        &mut self,
        Product { matrix: place, is_dots }: Product,
        operands: &[Id],
    ) -> Result<Expr> {
        let (indices, vector) = operands.split_at(place.indices());
        let path = self.path(place);
        let [steps @ .., Step::Register(whole, _)] = &path.steps[..] else {
            unreachable!("a product has a matrix")
        };
        let (count, vector) = (vector.len() as u32, self.floats(vector)?);
        let (registers, lanes) =
            if is_dots { (whole.registers, count) } else { (count, whole.lanes) };
        let mut matrix = self.reference(place.buffer, steps, indices, path.vector)?;
        if (registers, lanes) != (whole.registers, whole.lanes) {
            let text = match self.language {
                Hlsl if whole.is_row_major => format!("(float{registers}x{lanes})$0"),
                Hlsl => format!("(float{lanes}x{registers})$0"),
                Glsl => format!("mat{registers}x{lanes}($0)"),
                Wgsl => format!("{}($0)", self.helpers.wgsl_corner(*whole, registers, lanes)),
            };
            matrix = Expr::text(matrix.ty, text, [matrix]);
        }
        let ty = Scalar::Float.times(if is_dots { registers } else { lanes } as usize);
        let is_vector_first = is_dots != (self.language == Hlsl && whole.is_row_major);
        let factors = if is_vector_first { [vector, matrix] } else { [matrix, vector] };
        Ok(match self.language {
            Hlsl => Expr::text(ty, "mul($0, $1)", factors),
            _ => Expr::new(ty, crate::tree::Form::Product, factors),
        })
    }
}
