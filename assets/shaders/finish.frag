// Copies the drawn picture, smoothing its edges if it was not multisampled.

uniform sampler2D drawn;
uniform vec2 size;

out vec4 finished;

// Bilinear reads cost software GL three times as much as this one.
vec3 neighbour(int x, int y) {
    return texelFetch(drawn, clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), ivec2(size) - 1), 0).rgb;
}

float contrast(vec3 a, vec3 b) {
    return abs(a.g - b.g) + 0.3 * abs(a.r - b.r);
}

// Blurs along an edge and not across it.
vec3 smoothed(vec3 centre) {
    vec3 left = neighbour(-1, 0), right = neighbour(1, 0), below = neighbour(0, -1), above = neighbour(0, 1);
    float upright = contrast(left, right), level = contrast(below, above);
    vec3 along = (0.3 * upright + 0.02 * level) * (below + above) + (0.3 * level + 0.02 * upright) * (left + right);
    return ((0.36 * (upright + level) + 0.04) * centre + along) / (upright + level + 0.04);
}

void main() {
    finished = vec4(SMOOTH_EDGES == 1 ? smoothed(neighbour(0, 0)) : neighbour(0, 0), 1.0);
}
