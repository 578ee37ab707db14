//! What naga's validator lets through, though Vulkan forbids the SPIR-V that it becomes.

use naga::{
    Expression, Function, ImageDimension, MathFunction, Module, Scalar, Span, TypeInner,
    valid::{FunctionInfo, ModuleInfo},
};

/// The first such expression, and what is wrong with it.
pub(super) fn find(module: &Module, info: &ModuleInfo) -> Option<(Span, &'static str)> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    let entries = entries.map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    functions.chain(entries).find_map(|(function, info)| find_in(module, function, info))
}

fn find_in(
    module: &Module,
    function: &Function,
    info: &FunctionInfo,
) -> Option<(Span, &'static str)> {
    let type_of = |value: naga::Handle<Expression>| info[value].ty.inner_with(&module.types);
    function.expressions.iter().find_map(|(handle, expression)| {
        let problem = match *expression {
            Expression::Math { fun, arg, .. }
                if is_transcendental(fun) && type_of(arg).scalar() == Some(Scalar::F64) =>
            {
                "Vulkan has this function only for f32 and f16, and not for f64"
            }
            Expression::ImageSample { image, offset: Some(_), .. }
                if let TypeInner::Image { dim: ImageDimension::Cube, .. } = type_of(image) =>
            {
                "a cube texture cannot be sampled with an offset"
            }
            _ => return None,
        };
        Some((function.expressions.get_span(handle), problem))
    })
}

fn is_transcendental(function: MathFunction) -> bool {
    use MathFunction::*;
    matches!(function, Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Radians | Degrees)
        || matches!(function, Sinh | Cosh | Tanh | Asinh | Acosh | Atanh)
        || matches!(function, Pow | Exp | Exp2 | Log | Log2)
}
