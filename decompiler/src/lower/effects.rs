//! Stores, atomics and barriers.

use super::Lowerer;
use crate::{
    Language::{Glsl, Hlsl, Wgsl},
    Result,
    graph::{Buffer, Id, Kind, PackId},
    layout::Step,
    tree::{Expr, Form, Scalar, Statement},
};
use ir::{Atomic, Memory, Op, Reach};

impl Lowerer<'_> {
    pub(super) fn effect(&mut self, pack: PackId, guards: &[Id]) -> Result<()> {
        let (node, lanes) = (&self.graph[pack], self.packs.lanes(pack));
        self.before_discards += 1;
        let effects = match node.kind {
            Kind::Write(_) => self.write(lanes)?,
            Kind::Op(Op::Store(access)) => vec![self.store_texel(access.memory, &node.operands)?],
            Kind::Op(Op::Fence(..)) => self
                .barrier(lanes)?
                .into_iter()
                .map(|it| Expr::effect(format!("{it}()"), []))
                .collect(),
            _ => return self.atomic(pack, guards),
        };
        let statements = effects
            .into_iter()
            .map(|it| Statement::Do(Expr { instruction: node.instruction, ..it }));
        self.guarded(guards, statements.collect())
    }

    fn write(&mut self, ids: &[Id]) -> Result<Vec<Expr>> {
        let mut stores = Vec::new();
        for run in Vec::from_iter(ids.chunk_by(|&a, &b| self.are_one_member(a, b))) {
            let (place, indices) = (self.place_of(run[0]), &self.graph[run[0]].operands);
            let words = self.column(run, place.indices());
            if self.module.resources.counts_bytes(place.buffer) {
                let value = self.vector(&words, Scalar::Uint)?;
                stores.push(self.byte_access(place, indices, "Store", run.len(), vec![value])?);
                continue;
            }
            let path = self.path(place);
            // Neither a swizzle in WGSL nor a column in HLSL can be assigned.
            let column = match path.steps.last() {
                Some(Step::Register(matrix, register))
                    if self.language == Hlsl && !matrix.is_row_major =>
                {
                    Some(register.constant)
                }
                _ => None,
            };
            let is_whole = column.is_none()
                && (self.language != Wgsl || run.len() == usize::from(path.vector.width));
            for (nth, words) in (0..).zip(words.chunks(if is_whole { 4 } else { 1 })) {
                let lanes = Vec::from_iter((path.lane + nth..).take(words.len()));
                let target = match column {
                    Some(column) => {
                        let matrix = self.reference(
                            place.buffer,
                            &path.steps[..path.steps.len() - 1],
                            indices,
                            path.vector,
                        )?;
                        Expr::text(path.vector, format!("$0[{}][{column}]", lanes[0]), [matrix])
                    }
                    None => self
                        .reference(place.buffer, &path.steps, indices, path.vector)?
                        .swizzle(&lanes),
                };
                let text = if path.is_atomic && self.language == Wgsl {
                    "atomicStore(&$0, $1)"
                } else {
                    "$0 = $1"
                };
                let value = self.vector(words, path.vector.scalar)?;
                self.suggest(&value, self.name_for(place));
                stores.push(Expr::effect(text, [target, value]));
            }
        }
        Ok(stores)
    }

    fn barrier(&self, fences: &[Id]) -> Result<Vec<&'static str>> {
        let (mut waits, mut shared, mut buffers, mut textures, mut is_global) =
            (false, false, false, false, false);
        for &id in fences {
            let Kind::Op(Op::Fence(memory, fence)) = self.graph[id].kind else { continue };
            let is_texture =
                |view| self.module.resources.views.get(&view).is_some_and(|it| it.shape.is_some());
            *match memory {
                Memory::Shared(_) => &mut shared,
                Memory::View(view) if is_texture(view) => &mut textures,
                _ => &mut buffers,
            } |= fence.reach > Reach::Thread;
            waits |= fence.waits;
            is_global |= fence.reach == Reach::Device;
        }
        let views = buffers || textures;
        let calls = match self.language {
            Hlsl => {
                let names = match (shared, views) {
                    (_, false) => ["GroupMemoryBarrier", "GroupMemoryBarrierWithGroupSync"],
                    (false, true) => ["DeviceMemoryBarrier", "DeviceMemoryBarrierWithGroupSync"],
                    (true, true) => ["AllMemoryBarrier", "AllMemoryBarrierWithGroupSync"],
                };
                return Ok(vec![names[usize::from(waits)]]);
            }
            Wgsl if is_global || !waits => {
                return Wgsl.lacks("barrier that does not wait, or that reaches other groups");
            }
            Wgsl => [
                (buffers, "storageBarrier"),
                (textures, "textureBarrier"),
                (shared || !views, "workgroupBarrier"),
            ],
            Glsl => [
                (views, "memoryBarrier"),
                (shared && !waits, "memoryBarrierShared"),
                (waits, "barrier"),
            ],
        };
        Ok(calls.into_iter().filter(|it| it.0).map(|it| it.1).collect())
    }

    fn atomic(&mut self, id: Id, guards: &[Id]) -> Result<()> {
        let (node, language) = (&self.graph[id], self.language);
        let (Kind::Atomic(_, atomic) | Kind::Op(Op::Atomic(_, atomic))) = node.kind else {
            unreachable!("no other effect is left")
        };
        let (address, words) = node
            .operands
            .split_at(node.operands.len() - 1 - usize::from(atomic == Atomic::CompareExchange));
        let is_raw = node.place().is_some_and(|it| self.module.resources.counts_bytes(it.buffer));
        let (name, sign) = match atomic {
            Atomic::Add => ("Add", None),
            Atomic::And => ("And", None),
            Atomic::Or => ("Or", None),
            Atomic::Xor => ("Xor", None),
            Atomic::IMin => ("Min", Some(Scalar::Int)),
            Atomic::IMax => ("Max", Some(Scalar::Int)),
            Atomic::UMin => ("Min", Some(Scalar::Uint)),
            Atomic::UMax => ("Max", Some(Scalar::Uint)),
            Atomic::Exchange => ("Exchange", None),
            Atomic::CompareExchange => {
                (if language == Glsl { "CompSwap" } else { "CompareExchange" }, None)
            }
        };
        let target = match node.kind {
            Kind::Op(Op::Atomic(access, _)) => self.atomic_texel(access.memory, address)?,
            _ if is_raw => Expr::literal(sign.unwrap_or(Scalar::Uint).times(1), 0),
            _ => {
                let path = self.path(self.place_of(id));
                self.reference(self.place_of(id).buffer, &path.steps, address, path.vector)?
            }
        };
        let ty = target.ty;
        if sign.is_some_and(|it| it != ty.scalar) || ty.scalar == Scalar::Float {
            return language.lacks("atomic of another type than its memory has");
        }
        let is_used = self.consulted.contains(&id);
        let needs_result =
            language == Hlsl && matches!(atomic, Atomic::Exchange | Atomic::CompareExchange);
        let result = (is_used || needs_result)
            .then(|| self.declare(&[id], ty.scalar, Some("previous".to_owned())));
        if let Some(result) = result {
            self.body.locals[result].is_pinned = true;
            self.block.push(Statement::Declare(
                result,
                (!guards.is_empty()).then(|| Expr::literal(ty, 0)),
            ));
        }

        let mut operands =
            words.iter().map(|&it| self.vector(&[it], ty.scalar)).collect::<Result<Vec<_>>>()?;
        let counted = node.place().and_then(|it| match it.buffer {
            Buffer::Memory(Memory::Counter(owner)) if language == Hlsl => {
                Some(Buffer::Memory(Memory::View(owner)))
            }
            _ => None,
        });
        let gives_result = language != Hlsl || counted.is_some();
        operands.extend(
            result.filter(|_| !gives_result).map(|it| Expr::text(ty, "$0", [Expr::local(it, ty)])),
        );
        let list = Vec::from_iter((0..=operands.len()).map(|at| format!("${at}"))).join(", ");
        let text = match (language, counted) {
            (_, Some(owner)) => {
                let step =
                    if operands[0].form == Form::Literal(1) { "Increment" } else { "Decrement" };
                format!("{}.{step}Counter()", self.module.resources.words(owner).name)
            }
            (Hlsl, _) => format!("Interlocked{name}({list})"),
            (Wgsl, _) if atomic == Atomic::CompareExchange => {
                format!("atomic{name}Weak(&{list}){}", if is_used { ".old_value" } else { "" })
            }
            (Wgsl, _) => format!("atomic{name}(&{list})"),
            (Glsl, _) if node.place().is_none() => format!("imageAtomic{name}({list})"),
            (Glsl, _) => format!("atomic{name}({list})"),
        };
        let mut call = match is_raw {
            true => self.byte_access(
                self.place_of(id),
                address,
                &format!("Interlocked{name}"),
                1,
                operands,
            )?,
            false => Expr::text(ty, text, [vec![target], operands].concat()),
        };
        call.instruction = node.instruction;
        let statement = match result.filter(|_| gives_result) {
            Some(result) => Statement::Assign(result, call),
            None => Statement::Do(call),
        };
        self.guarded(guards, vec![statement])
    }
}
