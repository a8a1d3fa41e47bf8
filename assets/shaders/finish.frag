// Lays the drawn character over the backdrop, first smoothing its edges if it was not multisampled.

uniform sampler2D drawn;  // With premultiplied alpha.
uniform vec2 pixel;

out vec4 finished;

const vec3 BACKDROP_CENTRE = vec3(0.235, 0.265, 0.315);
const vec3 BACKDROP_EDGE = vec3(0.095, 0.105, 0.130);

vec3 backdrop(vec2 place) {
    vec2 offset = place - vec2(0.5, 0.56);
    float glow = 1.0 / (1.0 + 4.0 * dot(offset, offset));
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5;
    return mix(BACKDROP_EDGE, BACKDROP_CENTRE, glow * glow) + dither / 255.0;
}

float brightness(vec4 color) {
    return color.g + 0.2 * color.a;
}

// Blurs along an edge and never across it, after Timothy Lottes's FXAA.
vec4 smoothed(vec2 place) {
    vec4 a = textureLod(drawn, place + vec2(-0.5, -0.5) * pixel, 0.0);
    vec4 b = textureLod(drawn, place + vec2(0.5, -0.5) * pixel, 0.0);
    vec4 c = textureLod(drawn, place + vec2(-0.5, 0.5) * pixel, 0.0);
    vec4 d = textureLod(drawn, place + vec2(0.5, 0.5) * pixel, 0.0);
    vec2 along = vec2(brightness(a + b - c - d), brightness(b + d - a - c));
    vec2 reach = along / (length(along) + 0.12) * 0.9 * pixel;
    return 0.5 * (textureLod(drawn, place + reach, 0.0) + textureLod(drawn, place - reach, 0.0));
}

void main() {
    vec2 place = gl_FragCoord.xy * pixel;
#ifdef SMOOTH_EDGES
    vec4 character = smoothed(place);
#else
    vec4 character = textureLod(drawn, place, 0.0);
#endif
    finished = vec4(character.rgb + (1.0 - character.a) * backdrop(place), 1.0);
}
