//! Loads, stores and sizes of textures and typed buffers.

use super::Lowerer;
use crate::{
    Language::{Glsl, Hlsl, Wgsl},
    Result,
    graph::{Buffer, Id},
    interface::Port,
    names::snake_case,
    resources::View,
    tree::{Expr, Form, Scalar, Type},
    write,
};
use d3d11::{Register, RegisterClass};
use ir::{Input, Interpolation, Memory, Point, Query};

/// A call with these arguments after the ones that `head` spells.
pub(super) fn call(ty: Type, head: String, arguments: Vec<Expr>) -> Expr {
    let list = String::from_iter((0..arguments.len()).map(|at| format!(", ${at}")));
    Expr::text(ty, format!("{head}{list})").replace("(, ", "("), arguments)
}

impl<'a> Lowerer<'a> {
    pub(super) fn view(&self, register: Register) -> &'a View {
        &self.module.resources.views[&register]
    }

    pub(super) fn texel_name(&self, texture: Register) -> String {
        let name = snake_case(&self.view(texture).name);
        let is_filler = |word: &&str| {
            word.len() <= 1
                || ["tex", "texture", "map", "input"].contains(word)
                || word.parse::<Register>().is_ok()
        };
        let words = Vec::from_iter(name.split('_').filter(|it| !is_filler(it)));
        if words.is_empty() || words.join("_") == self.view(texture).name {
            "texel".to_owned()
        } else {
            words.join("_")
        }
    }

    /// The arguments that name a texel, without a mip or a sample.
    fn coordinates(&mut self, view: &View, address: &[Id]) -> Result<Vec<Expr>> {
        let [axes, with_layer] = view.sizes();
        let address = &address[..with_layer];
        let arguments = match self.language {
            Hlsl => vec![self.integers(address)?],
            Glsl => vec![self.vector(address, Scalar::Int)?],
            Wgsl => address.chunks(axes).map(|it| self.integers(it)).collect::<Result<_>>()?,
        };
        self.suggest(&arguments[0], Some(if axes == 1 { "index" } else { "coords" }));
        Ok(arguments)
    }

    pub(super) fn texel(
        &mut self,
        memory: Memory,
        address: &[Id],
    ) -> Result<(Expr, Option<String>)> {
        let Memory::View(register) = memory else { unreachable!("only a view has texels") };
        let view = self.view(register);
        let (name, last, is_writable) =
            (&view.name, &address[view.sizes()[1]..], register.class == RegisterClass::Unordered);
        let (mut arguments, ty) = (self.coordinates(view, address)?, view.scalar.times(4));
        let status = self.status.take();
        let is_element = match self.language {
            Hlsl => {
                !view.is_multisampled()
                    && status.is_none()
                    && last.iter().all(|&it| self.graph.literal(it) == Some(0))
            }
            Wgsl => view.shape.is_none(),
            Glsl => false,
        };
        if !last.is_empty() && !is_element {
            arguments.push(if self.language == Glsl {
                self.vector(last, Scalar::Int)
            } else {
                self.integers(last)
            }?);
        }
        let element = view.scalar.times(if is_writable || self.language == Wgsl {
            view.components
        } else {
            4
        });
        let value = match self.language {
            Wgsl if is_element && view.has_atomics => {
                Expr::text(element, format!("atomicLoad(&{name}[$0])"), arguments)
            }
            _ if is_element => Expr::text(element, format!("{name}[$0]"), arguments),
            Hlsl => {
                if !view.is_multisampled() {
                    arguments = vec![self.integers(address)?];
                }
                if status.is_some() && !is_writable && view.shape.is_some() {
                    arguments.push(Expr::literal(Scalar::Int.times(view.sizes()[0]), 0));
                }
                arguments.extend(status);
                call(element, format!("{name}.Load("), arguments)
            }
            Wgsl => call(ty, format!("textureLoad({name}"), arguments),
            Glsl => call(
                ty,
                format!("{}({name}", if is_writable { "imageLoad" } else { "texelFetch" }),
                arguments,
            ),
        };
        Ok((value, Some(self.texel_name(register))))
    }

    pub(super) fn store_texel(&mut self, memory: Memory, operands: &[Id]) -> Result<Expr> {
        let view = self.module.resources.view(memory);
        let (name, (address, words)) = (&view.name, operands.split_at(operands.len() - 4));
        let is_element = self.language == Hlsl || self.language == Wgsl && view.shape.is_none();
        let mut arguments = self.coordinates(view, address)?;
        arguments.push(
            self.vector(&words[..if is_element { view.components } else { 4 }], view.scalar)?,
        );
        Ok(match self.language {
            Wgsl if is_element && view.has_atomics => {
                Expr::effect(format!("atomicStore(&{name}[$0], $1)"), arguments)
            }
            _ if is_element => Expr::effect(format!("{name}[$0] = $1"), arguments),
            Wgsl => call(view.scalar.times(1), format!("textureStore({name}"), arguments),
            _ => call(view.scalar.times(1), format!("imageStore({name}"), arguments),
        })
    }

    /// What an atomic on a texel takes first.
    pub(super) fn atomic_texel(&mut self, memory: Memory, address: &[Id]) -> Result<Expr> {
        let view = self.module.resources.view(memory);
        let text = match self.language {
            Wgsl if view.shape.is_some() => return Wgsl.lacks("atomics on textures"),
            Glsl => format!("{}, $0", view.name),
            _ => format!("{}[$0]", view.name),
        };
        Ok(Expr::text(view.scalar.times(1), text, self.coordinates(view, address)?))
    }

    /// The sizes of a mip, and then the layers.
    pub(super) fn size(&mut self, register: Register, mip: Id) -> Result<Expr> {
        let view = self.view(register);
        let (name, [axes, count], uint) = (&view.name, view.sizes(), Scalar::Uint);
        let has_mips = register.class == RegisterClass::Resource && !view.is_multisampled();
        let mip = Vec::from_iter(
            has_mips
                .then(|| {
                    self.vector(&[mip], if self.language == Glsl { Scalar::Int } else { uint })
                })
                .transpose()?,
        );
        Ok(match self.language {
            Hlsl => call(
                uint.times(4),
                format!("{}(", view.size_function.as_ref().unwrap_or(name)),
                mip,
            ),
            Glsl => {
                let function = if register.class == RegisterClass::Resource {
                    "textureSize"
                } else {
                    "imageSize"
                };
                call(Scalar::Int.times(count), format!("{function}({name}"), mip).cast(uint)
            }
            Wgsl => {
                let layers = (count > axes)
                    .then(|| Expr::text(uint.times(1), format!("textureNumLayers({name})"), []));
                Expr::construct(
                    [call(uint.times(axes), format!("textureDimensions({name}"), mip)]
                        .into_iter()
                        .chain(layers)
                        .collect(),
                )
            }
        })
    }

    pub(super) fn query(&mut self, register: Register, query: Query) -> Result<Expr> {
        let uint = Scalar::Uint.times(1);
        let Some(view) = self.module.resources.views.get(&register) else {
            let own = self.module.resources.words(Buffer::Memory(Memory::View(register)));
            let text = match self.language {
                Hlsl => format!("{}()", self.helpers.hlsl_length(own)),
                Wgsl => format!("arrayLength(&{})", own.name),
                Glsl => format!("uint({}.data.length())", own.name),
            };
            return Ok(Expr::text(uint, text, []));
        };
        let (name, is_writable) = (&view.name, register.class == RegisterClass::Unordered);
        let size = view.size_function.as_ref().unwrap_or(name);
        let text = match (query, self.language) {
            (Query::Mips, _) if is_writable || view.is_multisampled() => {
                return Ok(Expr::literal(uint, 1));
            }
            (Query::Samples, _) if !view.is_multisampled() => return Ok(Expr::literal(uint, 1)),
            (Query::Mips, Hlsl) => format!("{size}(0).w"),
            (Query::Mips, Wgsl) => format!("textureNumLevels({name})"),
            (Query::Mips, Glsl) => format!("uint(textureQueryLevels({name}))"),
            (Query::Samples, Hlsl) => format!("{size}().w"),
            (Query::Samples, Wgsl) => format!("textureNumSamples({name})"),
            (Query::Samples, Glsl) => format!("uint(textureSamples({name}))"),
            (_, Hlsl) => format!("{size}().x"),
            (_, Wgsl) => format!("arrayLength(&{name})"),
            (_, Glsl) => {
                format!("uint({}({name}))", if is_writable { "imageSize" } else { "textureSize" })
            }
        };
        Ok(Expr::text(uint, text, []))
    }

    /// An input at the point that the node asks for, which may not be the one that it is declared with.
    pub(super) fn interpolated(
        &mut self,
        input: Input,
        port: &Port,
        value: Expr,
        operands: &[Id],
    ) -> Result<Expr> {
        let Input::Varying(_, Interpolation::Perspective(point) | Interpolation::Screen(point)) =
            input
        else {
            return Ok(value);
        };
        let (names, argument) = match point {
            Point::Centroid if !write::qualifiers(port.interpolation).is_centroid => {
                (["Centroid", "Centroid"], None)
            }
            Point::NumberedSample => {
                (["AtSample", "Sample"], Some(self.vector(operands, Scalar::Int)?))
            }
            Point::Offset if self.language == Hlsl => {
                let sixteenths = self
                    .floats(operands)?
                    .binary("*", Expr::literal(Scalar::Float.times(2), 16f32.to_bits()));
                (
                    ["Snapped", ""],
                    Some(Expr::new(Scalar::Int.times(2), Form::Convert, [sixteenths])),
                )
            }
            Point::Offset => (["", "Offset"], Some(self.floats(operands)?)),
            _ => return Ok(value),
        };
        let head = match self.language {
            Hlsl => format!("EvaluateAttribute{}(", names[0]),
            Glsl => format!("interpolateAt{}(", names[1]),
            Wgsl => return Wgsl.lacks("interpolation at a chosen point"),
        };
        Ok(call(value.ty, head, [value].into_iter().chain(argument).collect()))
    }
}
