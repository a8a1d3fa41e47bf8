#include "lighting.glsl"

in vec2 uv;
in vec3 paint;
#ifdef LIT_BY_VERTEX
in vec3 front_gain;
in vec3 front_sheen;
in vec3 back_gain;
#else
in vec3 normal;
in vec4 exposure;
#endif

uniform sampler2D base_color;

out vec4 pixel;  // With premultiplied alpha.

void main() {
    vec4 texel = texture(base_color, uv);
#ifdef CLAY
    texel.rgb = paint;
#endif
    float alpha = 1.0;
#if defined(ALPHA_MASK)
    if (texel.a * color.a < 0.5) discard;
#elif defined(ALPHA_BLEND)
    alpha = texel.a * color.a;
    if (alpha < 0.02) discard;
#endif
#ifdef LIT_BY_VERTEX
    vec3 lit = DOUBLE_SIDED && !gl_FrontFacing ? texel.rgb * back_gain : texel.rgb * front_gain + texel.g * front_sheen;
#else
    vec3 lit = displayed(texel.rgb, shade(normalize(gl_FrontFacing ? normal : -normal), exposure));
#endif
    pixel = vec4(lit, 1.0) * alpha;
}
