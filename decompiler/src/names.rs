//! Identifiers that are legal in a language, and unique.

use crate::Language;
use d3d11::Stage;
use rustc_hash::{FxHashMap, FxHashSet};

/// The functions and variables that the writers use, which a member of a struct cannot hide.
const USED: &str = "abs acos asin atan atan2 ceil clamp cos cross dot double_to_int double_to_uint exp exp2 floor fmod from_bits \
    from_half fxc_atan2 all any length log log2 main max min mul_high mul_high_signed normalize pow \
    quotient reflect remainder round saturate sign signed_quotient signed_remainder sin smoothstep sqrt step tan to_half to_int \
    to_uint to_words trunc";
/// Those that only a vertex or pixel shader uses.
const SIGNATURES: &str = "input output Input Output";
const COMMON: &str = "bool break case class const continue default discard do else enum extern \
    false for goto half if in inline namespace out precise public return shared sizeof static \
    struct switch template this true typedef union void volatile while";
const HLSL: &str = "asdouble asfloat asint asm asuint auto catch cbuffer centroid char compile \
    countbits ddx ddy delete double dword explicit export float frac friend groupshared inout int \
    interface lerp line lineadj linear long matrix mul mutable new nointerpolation noperspective \
    operator packoffset pass point private protected rcp register rsqrt sample sampler short signed \
    snorm string tbuffer technique texture throw transpose triangle try uint uniform unorm unsigned \
    using vector virtual Buffer Texture2D Texture3D TextureCube SamplerState";
const WGSL: &str = "NULL Self abstract active alias alignas alignof array as asm async atomic \
    attribute auto await become bitcast cast catch coherent column_major common compile concept \
    const_assert constexpr continuing crate debugger decltype delete demote diagnostic dpdx dpdy \
    enable explicit export extends external f16 f32 fallthrough filter final finally fn fract friend \
    from fxgroup get groupshared highp i32 impl implements import instanceof interface layout let \
    loop lowp macro match mediump meta mix mod module move mut mutable new nil noexcept noinline \
    nointerpolation noperspective null nullptr of operator override package packoffset partition \
    pass patch precision premerge priv private protected ptr pub read readonly ref regardless \
    register require requires resource restrict sampler select self set smooth snorm std storage \
    subroutine super target throw trait try type typeid typename typeof u32 uniform unless unorm \
    unsafe unsized use using var varying virtual wgsl where with workgroup write writeonly yield";
const GLSL: &str = "active asm attribute barrier buffer cast centroid coherent common double equal \
    external filter fixed flat float fract highp inout input int interface length output invariant layout long lowp \
    mediump mix noinline noperspective not partition patch precision readonly resource restrict \
    sample sample_level sampler short smooth subroutine superp texture texture1D texture2D texture3D \
    textureCube textureSize uint uniform unsigned using varying writeonly";

/// The names that are taken in one scope.
#[derive(Clone)]
pub struct Names {
    language: Language,
    taken: FxHashSet<String>,
    /// The last number that was put after each name.
    counts: FxHashMap<String, u32>,
}

impl Names {
    pub fn new(language: Language, stage: Stage) -> Self {
        let signatures = SIGNATURES.split(' ').filter(|_| stage != Stage::Compute);
        Self {
            language,
            taken: USED.split(' ').chain(signatures).map(String::from).collect(),
            counts: FxHashMap::default(),
        }
    }

    /// A scope for the members of a struct.
    pub fn members(&self) -> Self {
        Self { language: self.language, taken: FxHashSet::default(), counts: FxHashMap::default() }
    }

    /// A name of the original. It gains only punctuation if it can, so that a port still binds by it.
    pub fn declared(&mut self, wish: &str) -> String {
        let name = identifier(wish);
        let marked = format!("{}_", name.trim_end_matches('_'));
        [name.clone(), marked]
            .into_iter()
            .find(|it| self.take(it))
            .unwrap_or_else(|| self.numbered(&name))
    }

    /// A new name, which is the wish itself if that is free.
    pub fn fresh(&mut self, wish: &str) -> String {
        let name = identifier(wish);
        if self.take(&name) { name } else { self.numbered(&name) }
    }

    /// The stem with the next number that is free.
    pub fn numbered(&mut self, stem: &str) -> String {
        let gap = if stem.ends_with(|it: char| it.is_ascii_digit()) { "_" } else { "" };
        loop {
            let count = self.counts.entry(stem.to_owned()).or_default();
            *count += 1;
            let name = format!("{stem}{gap}{count}");
            if self.take(&name) {
                return name;
            }
        }
    }

    fn take(&mut self, name: &str) -> bool {
        !is_reserved(name, self.language) && self.taken.insert(name.to_owned())
    }
}

fn is_reserved(name: &str, language: Language) -> bool {
    use std::sync::LazyLock;
    static WORDS: LazyLock<[FxHashSet<&str>; 3]> = LazyLock::new(|| {
        [HLSL, WGSL, GLSL].map(|own| COMMON.split(' ').chain(own.split(' ')).collect())
    });
    let is_type = ["float", "int", "uint", "bool", "half", "vec", "ivec", "uvec", "bvec", "mat"]
        .iter()
        .any(|stem| {
            name.strip_prefix(stem)
                .is_some_and(|rest| rest.starts_with(['1', '2', '3', '4']) && rest.len() <= 4)
        });
    is_type || WORDS[language as usize].contains(name)
}

/// Reflection can hold any text, and none of it may become code.
fn identifier(wish: &str) -> String {
    let words = wish.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let name = Vec::from_iter(words).join("_");
    let name = &name[..name.len().min(200)];
    let needs_prefix = !name.starts_with(|it: char| it.is_ascii_alphabetic())
        || name.starts_with("gl_")
        || name.starts_with("GL_");
    match (name.is_empty(), needs_prefix || wish.starts_with('_')) {
        (true, _) => "unnamed".to_owned(),
        (_, true) => format!("_{name}"),
        _ => name.to_owned(),
    }
}

/// A name in lower case, with `_` between its words.
pub fn snake_case(name: &str) -> String {
    let (mut snake, mut after_lower) = (String::new(), false);
    for letter in name.chars() {
        if after_lower && letter.is_ascii_uppercase() {
            snake.push('_');
        }
        after_lower = letter.is_ascii_lowercase();
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
