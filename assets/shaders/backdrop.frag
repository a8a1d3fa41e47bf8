// A pool of light on a dark wall.

uniform vec2 size;

out vec4 pixel;

const vec3 CENTRE = vec3(0.285, 0.320, 0.375);
const vec3 EDGE = vec3(0.095, 0.105, 0.130);

void main() {
    vec2 offset = gl_FragCoord.xy / size - vec2(0.5, 0.56);
    float glow = 1.0 / (1.0 + 4.0 * dot(offset, offset));
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5;
    pixel = vec4(mix(EDGE, CENTRE, glow * glow) + dither / 255.0, 1.0);
}
