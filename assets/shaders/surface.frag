#include "lighting.glsl"

in vec2 uv;
#ifdef LIT_BY_VERTEX
in vec4 light;
#else
in vec3 normal;
in vec4 exposure;
#endif

uniform sampler2D base_color;
uniform vec4 color;

out vec4 pixel;  // With premultiplied alpha.

vec3 to_linear(vec3 srgb) {
    return srgb * srgb * (0.73 + 0.27 * srgb);
}

// Rolls highlights off, and encodes for the display.
vec3 to_display(vec3 linear) {
    vec3 root = sqrt(linear / (1.0 + 0.3 * linear));
    return min(root * (1.16 - 0.12 * root), 1.0);
}

void main() {
    vec4 texel = texture(base_color, uv, -0.5);
    float alpha = 1.0;
#if defined(ALPHA_MASK)
    if (texel.a * color.a < 0.5) discard;
#elif defined(ALPHA_BLEND)
    alpha = texel.a * color.a;
    if (alpha < 0.02) discard;
#endif
#ifndef LIT_BY_VERTEX
    vec4 light = shade(normalize(gl_FrontFacing ? normal : -normal), exposure);
#endif
    pixel = vec4(to_display(to_linear(texel.rgb) * color.rgb * light.rgb + light.a), 1.0) * alpha;
}
