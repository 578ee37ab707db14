//! One walk over a module's words, which learns what the runtime must know and renumbers its
//! descriptors.

use super::set_of;
use d3d11::{DescriptorKind::CombinedImageSampler, Module, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, ImageFormat, Op, StorageClass};

/// An output variable, or one element of an array of them.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub location: u32,
    /// 1 for the second source of a blend.
    pub index: u32,
    /// Its components, as a write mask.
    pub mask: u8,
    pub scalar: Scalar,
}

#[derive(Default)]
pub struct Scan {
    pub words: Vec<u32>,
    pub compared: Vec<bool>,
    pub sampled: Vec<Vec<usize>>,
    pub outputs: Vec<Output>,
    pub has_loop: bool,
}

/// A scalar, a vector or an array of them.
#[derive(Clone, Copy)]
struct Numeric {
    scalar: Scalar,
    components: u32,
    elements: u32,
}

const HEADER_WORDS: usize = 5;
const MAX_LOCATIONS: u32 = 32;

/// `None` if the words are not SPIR-V, or are cut short.
pub fn scan(module: &Module) -> Option<Scan> {
    let mut scan = Scan { words: module.words.clone(), ..Scan::default() };
    if scan.words.first() != Some(&spirv::MAGIC_NUMBER) {
        return None;
    }
    // Where the operand of each id's decorations lies.
    let mut decorations = FxHashMap::default();
    let mut numerics: FxHashMap<u32, Numeric> = FxHashMap::default();
    let mut constants = FxHashMap::default();
    let (mut variables, mut images) = (Vec::new(), FxHashSet::default());
    // For each id, the ids that it may have been loaded or passed from.
    let mut sources: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    let mut parameters: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    let (mut function, mut calls, mut compared) = (0, Vec::new(), Vec::new());
    let mut couples = Vec::new();

    for (at, op, operands) in instructions(&module.words)? {
        let end = at + 1 + operands.len();
        let mut derive = |id, from, change: &dyn Fn(Numeric) -> Numeric| {
            if let Some(numeric) = numerics.get(&from).copied() {
                numerics.insert(id, change(numeric));
            }
        };
        let single = |scalar| Numeric { scalar, components: 1, elements: 1 };
        match (op, operands) {
            (Op::Decorate, &[id, decoration, _]) => {
                _ = decorations.insert((id, decoration), end - 1)
            }
            (Op::TypeFloat, &[id, ..]) => _ = numerics.insert(id, single(Scalar::Float)),
            (Op::TypeInt, &[id, _, 0]) => _ = numerics.insert(id, single(Scalar::Uint)),
            (Op::TypeInt, &[id, _, _]) => _ = numerics.insert(id, single(Scalar::Int)),
            (Op::TypeVector, &[id, of, components]) => {
                derive(id, of, &|it| Numeric { components, ..it });
            }
            (Op::TypeArray, &[id, of, length]) => {
                let elements = constants.get(&length).copied().unwrap_or(1);
                derive(id, of, &|it| Numeric { elements, ..it });
            }
            (Op::TypePointer, &[id, _, to]) => derive(id, to, &|it| it),
            (Op::TypeImage, &[_, _, _, _, _, _, _, _, ..]) => {
                widen(&mut scan.words[at + 1..end], &mut images)
            }
            (Op::Constant, &[_, id, value]) => _ = constants.insert(id, value),
            (Op::Variable, &[pointer, id, class, ..]) if class != StorageClass::Function as u32 => {
                variables.push((id, pointer, class));
            }
            (Op::LoopMerge, _) => scan.has_loop = true,
            (Op::Function, &[_, id, ..]) => function = id,
            (Op::FunctionParameter, &[_, id]) => parameters.entry(function).or_default().push(id),
            (Op::FunctionCall, [_, _, callee, arguments @ ..]) => calls.push((*callee, arguments)),
            (Op::SampledImage, &[_, id, image, sampler]) => {
                sources.entry(id).or_default().push(image);
                couples.push([image, sampler]);
            }
            (Op::Load | Op::AccessChain | Op::Image | Op::CopyObject, &[_, id, from, ..]) => {
                sources.entry(id).or_default().push(from)
            }
            (
                Op::ImageSampleDrefImplicitLod
                | Op::ImageSampleDrefExplicitLod
                | Op::ImageSampleProjDrefImplicitLod
                | Op::ImageSampleProjDrefExplicitLod
                | Op::ImageDrefGather,
                &[_, _, image, ..],
            ) => compared.push(image),
            _ => {}
        }
    }

    for (callee, arguments) in calls {
        for (&parameter, &argument) in parameters.get(&callee).into_iter().flatten().zip(arguments)
        {
            sources.entry(parameter).or_default().push(argument);
        }
    }
    let origins = |mut pending: Vec<u32>| {
        let mut reached = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                pending.extend(sources.get(&id).into_iter().flatten());
            }
        }
        reached
    };
    let (reached, mut indices) = (origins(compared), FxHashMap::default());

    scan.compared = vec![false; module.descriptors.len()];
    let mut spare = module.descriptors.len()..;
    for (id, pointer, class) in variables {
        let place = |decoration: Decoration| decorations.get(&(id, decoration as u32)).copied();
        let value = |decoration| place(decoration).map(|at| module.words[at]);
        if let (Some(set), Some(binding)) =
            (place(Decoration::DescriptorSet), place(Decoration::Binding))
        {
            let numbers = (module.words[set], module.words[binding]);
            let index = module.descriptors.iter().position(|it| (it.set, it.binding) == numbers);
            scan.words[set] = set_of(module.stage);
            scan.words[binding] = index.or_else(|| spare.next())? as u32;
            if let Some(index) = index {
                scan.compared[index] |= reached.contains(&id);
                indices.insert(id, index);
            }
        } else if class == StorageClass::Output as u32
            && let (Some(first), Some(it)) = (value(Decoration::Location), numerics.get(&pointer))
        {
            let component = value(Decoration::Component).unwrap_or(0);
            scan.outputs.extend((0..it.elements.min(MAX_LOCATIONS)).map(|element| Output {
                location: first.saturating_add(element),
                index: value(Decoration::Index).unwrap_or(0),
                mask: ((1 << it.components.min(4)) - 1) << component.min(3),
                scalar: it.scalar,
            }));
        }
    }
    let is_combined = |at: &usize| matches!(module.descriptors[*at].kind, CombinedImageSampler(..));
    let own = (0..module.descriptors.len()).map(|at| Vec::from_iter(Some(at).filter(is_combined)));
    scan.sampled = own.collect();
    for couple in couples {
        let [textures, samplers] = couple.map(|id| {
            Vec::from_iter(origins(vec![id]).iter().filter_map(|id| indices.get(id).copied()))
        });
        samplers.into_iter().for_each(|sampler| scan.sampled[sampler].extend(&textures));
    }
    for textures in &mut scan.sampled {
        textures.sort_unstable();
        textures.dedup();
    }
    Some(scan)
}

/// The position, the opcode and the operands of each instruction, unless one is cut short.
pub fn instructions(words: &[u32]) -> Option<Vec<(usize, Op, &[u32])>> {
    let (mut at, mut all) = (HEADER_WORDS, Vec::new());
    while let Some(&first) = words.get(at) {
        let end = at + (first >> 16) as usize;
        all.push((at, Op::from_u32(first & 0xFFFF).unwrap_or(Op::Nop), words.get(at + 1..end)?));
        at = end;
    }
    Some(all)
}

/// Gives a storage image the format that stands in for its own on the device, as
/// [`Role::stored`](crate::format::Role::stored) chooses it. `declared` are the image types so far.
fn widen(operands: &mut [u32], declared: &mut FxHashSet<Vec<u32>>) {
    use ImageFormat::*;
    const DEPTH: usize = 3;
    const FORMAT: usize = 7;
    operands[FORMAT] = match ImageFormat::from_u32(operands[FORMAT]) {
        None | Some(Unknown) => return,
        Some(R16f) => R32f,
        Some(Rg16f) => Rg32f,
        Some(Rgba16f | R11fG11fB10f | Rgb10A2) => Rgba32f,
        Some(Rgba16 | Rg16 | R16 | Rgba8 | Rg8 | R8) => Rgba32f,
        Some(Rgba16Snorm | Rg16Snorm | R16Snorm | Rgba8Snorm | Rg8Snorm | R8Snorm) => Rgba32f,
        Some(held) => held,
    } as u32;
    // No type may be declared twice. The depth operand, which Vulkan ignores, keeps three apart.
    for depth in 0..3 {
        operands[DEPTH] = depth;
        if declared.insert(operands[1..].to_vec()) {
            break;
        }
    }
}
