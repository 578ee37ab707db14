//! Reads the `RDEF` chunk.

use super::*;
use crate::{Chunk, Fault, Named, ParseError, limits};

/// Reflection numbers dimensions in an order of its own.
const DIMENSIONS: [Dimension; 12] = {
    use Dimension::*;
    [
        Unknown,
        Buffer,
        Texture1d,
        Texture1dArray,
        Texture2d,
        Texture2dArray,
        Texture2dMs,
        Texture2dMsArray,
        Texture3d,
        TextureCube,
        TextureCubeArray,
        Buffer,
    ]
};

pub(in crate::container) fn parse(chunk: Chunk) -> Result<Reflection, ParseError> {
    let [minor, major, ..] = chunk.word(16)?.to_le_bytes();
    let mut reader = Reader {
        chunk,
        is_model_5: major >= 5,
        has_spaces: (major, minor) >= (5, 1),
        budget: limits::REFLECTION_BYTES,
    };
    let bindings = chunk.records(8, if reader.has_spaces { 40 } else { 32 })?;
    Ok(Reflection {
        creator: chunk.name(24)?,
        bindings: bindings.map(|at| reader.binding(at)).collect::<Result<_, _>>()?,
        buffers: chunk.records(0, 24)?.map(|at| reader.buffer(at)).collect::<Result<_, _>>()?,
    })
}

struct Reader<'a> {
    chunk: Chunk<'a>,
    is_model_5: bool,
    has_spaces: bool,
    /// Records may point at the same records, so a small chunk can describe a vast tree.
    budget: usize,
}

impl Reader<'_> {
    fn spend(&mut self, at: usize, bytes: usize) -> Result<(), ParseError> {
        let fault = Fault::TooMany { what: "bytes of members", limit: limits::REFLECTION_BYTES };
        self.budget = self.budget.checked_sub(bytes).ok_or(self.chunk.fault(at, fault))?;
        Ok(())
    }

    /// Every record has a name, so this charges for the record too.
    fn name(&mut self, at: usize) -> Result<String, ParseError> {
        let name = self.chunk.name(at)?;
        self.spend(at, name.len() + size_of::<Variable>())?;
        Ok(name)
    }

    fn binding(&mut self, at: usize) -> Result<Binding, ParseError> {
        use BindingKind::*;
        let [_, _, return_type, dimension, _, index, count, flags] = self.chunk.words(at)?;
        let kind = self.chunk.named(at + 4, "kind of resource")?;
        let class = match kind {
            ConstantBuffer => RegisterClass::Constants,
            Sampler => RegisterClass::Sampler,
            TextureBuffer | Texture | Structured | ByteAddress => RegisterClass::Resource,
            _ => RegisterClass::Unordered,
        };
        let space = if self.has_spaces { self.chunk.word(at + 32)? } else { 0 };
        let dimension = match kind {
            ByteAddress | RwByteAddress => Dimension::RawBuffer,
            Structured | RwStructured | Append | Consume | RwStructuredWithCounter => {
                Dimension::StructuredBuffer
            }
            _ => DIMENSIONS.get(dimension as usize).copied().unwrap_or(Dimension::Unknown),
        };
        Ok(Binding {
            name: self.name(at)?,
            kind,
            register: Register { class, space, index },
            count: if count == u32::MAX { 0 } else { count },
            dimension,
            return_type: ReturnType::from_number(return_type),
            components: (flags >> 2 & 3) + 1,
        })
    }

    fn buffer(&mut self, at: usize) -> Result<Buffer, ParseError> {
        let variables = self.chunk.records(at + 4, if self.is_model_5 { 40 } else { 24 })?;
        Ok(Buffer {
            name: self.name(at)?,
            kind: self.chunk.named(at + 20, "kind of buffer")?,
            size: self.chunk.word(at + 12)?,
            variables: variables.map(|at| self.variable(at)).collect::<Result<_, _>>()?,
        })
    }

    fn variable(&mut self, at: usize) -> Result<Variable, ParseError> {
        let [_, offset, size, flags, type_at, default_at] = self.chunk.words(at)?;
        let default = match default_at {
            0 => None,
            start => {
                let span = self.chunk.span(at + 20, start, size.into())?;
                self.spend(at, span.len())?;
                Some(self.chunk.payload[span].to_vec())
            }
        };
        let ty = self.ty(type_at as usize, 0)?;
        Ok(Variable { name: self.name(at)?, offset, size, used: flags & 2 != 0, ty, default })
    }

    fn ty(&mut self, at: usize, depth: usize) -> Result<Type, ParseError> {
        let [kinds, shape, counts, members_at] = self.chunk.words(at)?;
        if depth > limits::TYPE_DEPTH {
            let fault = Fault::TooMany { what: "levels of structs", limit: limits::TYPE_DEPTH };
            return Err(self.chunk.fault(at, fault));
        }
        let invalid = Fault::Invalid { what: "class of type", value: kinds & 0xFFFF };
        let class = TypeClass::from_number(kinds & 0xFFFF).ok_or(self.chunk.fault(at, invalid))?;
        let members = self.chunk.span(at + 12, members_at, u64::from(counts >> 16) * 12)?;
        let is_named = self.is_model_5 && self.chunk.word(at + 32)? != 0;
        Ok(Type {
            class,
            base: BaseType::from_number(kinds >> 16).unwrap_or(BaseType::Void),
            rows: shape & 0xFFFF,
            columns: shape >> 16,
            elements: counts & 0xFFFF,
            name: is_named.then(|| self.name(at + 32)).transpose()?,
            members: members
                .step_by(12)
                .map(|at| self.member(at, depth))
                .collect::<Result<_, _>>()?,
        })
    }

    fn member(&mut self, at: usize, depth: usize) -> Result<Member, ParseError> {
        let [_, type_at, offset] = self.chunk.words(at)?;
        Ok(Member { name: self.name(at)?, offset, ty: self.ty(type_at as usize, depth + 1)? })
    }
}
