// Value noise over an integer hash.

float hash(int2 cell) {
    uint state = uint(cell.x) * 747796405u + uint(cell.y) * 2891336453u;
    state = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
    return float((state >> 22 ^ state) >> 8) / 16777216;
}

float valueNoise(float2 place) {
    int2 cell = int2(floor(place));
    float2 weight = smoothstep(0, 1, frac(place));
    float low = lerp(hash(cell), hash(cell + int2(1, 0)), weight.x);
    float high = lerp(hash(cell + int2(0, 1)), hash(cell + 1), weight.x);
    return lerp(low, high, weight.y);
}

float fractalNoise(float2 place, int octaves) {
    float sum = 0, weight = 0.5;
    [unroll] for (int octave = 0; octave < octaves; octave++) {
        sum += weight * valueNoise(place);
        place = mul(float2x2(1.6, 1.2, -1.2, 1.6), place);
        weight *= 0.5;
    }
    return sum;
}
