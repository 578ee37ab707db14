const STEPS = 400;

@vertex
fn vs(@location(0) position: vec2f) -> @builtin(position) vec4f {
    return vec4f(position, 0.5, 1.0);
}

@fragment
fn ps(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let square = pixel.xyxy + vec4f(1.0, 2.0, 3.0, 4.0);
    var root = square;
    for (var step = 0; step < STEPS; step++) {
        root = 0.5 * (root + square / root);
    }
    return round(root * 64.0);
}
