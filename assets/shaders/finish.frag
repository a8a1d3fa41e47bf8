// Lays the drawn character over the backdrop, first smoothing its edges if it was not multisampled.

uniform sampler2D drawn;  // With premultiplied alpha.
uniform vec2 size;

out vec4 finished;

const vec3 BACKDROP_CENTRE = vec3(0.285, 0.320, 0.375);
const vec3 BACKDROP_EDGE = vec3(0.095, 0.105, 0.130);

vec3 backdrop(vec2 place) {
    vec2 offset = place - vec2(0.5, 0.56);
    float glow = 1.0 / (1.0 + 4.0 * dot(offset, offset));
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5;
    return mix(BACKDROP_EDGE, BACKDROP_CENTRE, glow * glow) + dither / 255.0;
}

// Bilinear reads cost software GL three times as much as this one.
vec4 neighbour(int x, int y) {
    return texelFetch(drawn, clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), ivec2(size) - 1), 0);
}

float contrast(vec4 a, vec4 b) {
    return abs(a.g - b.g) + 0.2 * abs(a.a - b.a);
}

// Blurs along an edge and not across it.
vec4 smoothed(vec4 centre) {
    vec4 left = neighbour(-1, 0), right = neighbour(1, 0), below = neighbour(0, -1), above = neighbour(0, 1);
    float upright = contrast(left, right), level = contrast(below, above);
    vec4 along = (0.3 * upright + 0.02 * level) * (below + above) + (0.3 * level + 0.02 * upright) * (left + right);
    return ((0.36 * (upright + level) + 0.04) * centre + along) / (upright + level + 0.04);
}

void main() {
    vec4 character = neighbour(0, 0);
#ifdef SMOOTH_EDGES
    character = smoothed(character);
#endif
    finished = vec4(character.rgb + (1.0 - character.a) * backdrop(gl_FragCoord.xy / size), 1.0);
}
