#include "lighting.glsl"

in vec2 uv;
in vec3 paint;
#ifdef LIT_BY_VERTEX
in vec4 front_light;
in float back_light;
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
    vec4 texel = texture(base_color, uv);
#ifdef CLAY
    texel.rgb = paint;
    vec3 tint = vec3(1.0);
#else
    vec3 tint = color.rgb;
#endif
    float alpha = 1.0;
#if defined(ALPHA_MASK)
    if (texel.a * color.a < 0.5) discard;
#elif defined(ALPHA_BLEND)
    alpha = texel.a * color.a;
    if (alpha < 0.02) discard;
#endif
#ifdef LIT_BY_VERTEX
    vec4 light = DOUBLE_SIDED && !gl_FrontFacing ? vec4(vec3(back_light), 0.0) : front_light;
#else
    vec4 light = shade(normalize(gl_FrontFacing ? normal : -normal), exposure);
#endif
    // Where a rough surface is dark it is hair or a crease, which a white sheen would turn grey.
    vec3 sheen = mix(vec3(1.0), 1.3 * texel.rgb, smoothstep(0.25, 0.6, roughness));
    pixel = vec4(to_display(to_linear(texel.rgb) * tint * light.rgb + sheen * light.a), 1.0) * alpha;
}
