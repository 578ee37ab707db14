// Direct3D's conversion saturates, and gives 0 for a NaN.
uint to_uint(float x) {
    return x >= 4294967296.0 ? 0xffffffffu : x > 0.0 ? uint(x) : 0u;
}

// Direct3D's conversion saturates, and gives 0 for a NaN.
int to_int(float x) {
    return abs(x) < 2147483648.0 ? int(x) : x > 0.0 ? 0x7fffffff : x < 0.0 ? int(0x80000000u) : 0;
}

// Direct3D's conversion saturates, and gives 0 for a NaN.
uint double_to_uint(double x) {
    return x > 0.0lf ? uint(min(x, 4294967295.0lf)) : 0u;
}

// Direct3D's conversion saturates, and gives 0 for a NaN.
int double_to_int(double x) {
    return x == x ? int(min(max(x, -2147483648.0lf), 2147483647.0lf)) : 0;
}

// Direct3D's division by zero gives all ones.
uint quotient(uint a, uint b) {
    return b == 0u ? 0xffffffffu : a / b;
}

// Direct3D's division by zero gives all ones.
uint remainder(uint a, uint b) {
    return b == 0u ? 0xffffffffu : a % b;
}

// FXC divides the magnitudes, and then gives the result its sign.
int signed_quotient(int a, int b) {
    int size = int(quotient(uint(abs(a)), uint(abs(b))));
    return (a ^ b) < 0 ? -size : size;
}

// FXC divides the magnitudes, and then gives the result its sign.
int signed_remainder(int a, int b) {
    int size = int(remainder(uint(abs(a)), uint(abs(b))));
    return a < 0 ? -size : size;
}

// HLSL's remainder, which has the sign of the quotient.
float fmod(float a, float b) {
    float ratio = a / b;
    float part = fract(abs(ratio));
    return (ratio >= -ratio ? part : -part) * b;
}

float from_half(uint bits) {
    return unpackHalf2x16(bits).x;
}

// Direct3D rounds a half toward zero. Without the mask, a driver may take the round trip for `x`.
uint to_half(float x) {
    uint nearest = packHalf2x16(vec2(x, 0.0));
    return unpackHalf2x16(nearest & 0x7fffu).x > abs(x) ? nearest - 1u : nearest;
}

// FXC's approximation, which unlike the language's gives a NaN for a NaN and at the origin.
float fxc_atan2(float y, float x) {
    float t = 1.0 / max(abs(x), abs(y)) * min(abs(x), abs(y));
    float s = t * t;
    float angle = ((((s * 0.0208351 - 0.085133) * s + 0.180141) * s - 0.3302995) * s + 0.999866) * t;
    angle += abs(x) < abs(y) ? angle * -2.0 + 1.5707964 : 0.0;
    angle += x < -x ? -3.1415927 : 0.0;
    return min(x, y) < -min(x, y) && max(x, y) >= -max(x, y) ? -angle : angle;
}
