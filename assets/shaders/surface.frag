#include "lighting.glsl"

in vec2 uv;
in vec3 paint;
in vec2 iris;  // From the axis of a blank eye, in radii of its iris.
#ifdef LIT_BY_VERTEX
in vec3 front_gain;
in vec3 front_sheen;
in vec3 back_gain;
#else
in vec3 point;
in vec3 normal;
in vec4 exposure;
in vec3 surface_tint;
#endif

uniform sampler2D base_color;
uniform sampler2D normal_map;
uniform float normal_scale;
uniform vec3 shade_color;
uniform vec2 shade_edge;

out vec4 pixel;  // With premultiplied alpha.

// How much an iris and its pupil darken a blank eye.
float iris_shade() {
    float radius = length(iris);
    return 0.08 + 0.37 * smoothstep(0.4, 0.5, radius) + 0.55 * smoothstep(0.92, 1.04, radius);
}

#ifdef NORMAL_MAPPED
// The tangents come from the screen's derivatives, so they follow the face as it deforms.
vec3 mapped(vec3 smooth_normal) {
    vec3 across = cross(dFdy(point), smooth_normal), up = cross(smooth_normal, dFdx(point));
    vec3 tangent = across * dFdx(uv.x) + up * dFdy(uv.x), bitangent = -across * dFdx(uv.y) - up * dFdy(uv.y);
    vec3 bump = 2.0 * texture(normal_map, uv).xyz - 1.0;
    vec3 tilt = bump.x * tangent * inversesqrt(dot(tangent, tangent) + 1e-36)
        + bump.y * bitangent * inversesqrt(dot(bitangent, bitangent) + 1e-36);
    return normalize(normal_scale * tilt + max(bump.z, 0.05) * smooth_normal);
}
#endif

vec3 lit(vec3 texel) {
#ifdef LIT_BY_VERTEX
    return DOUBLE_SIDED && !gl_FrontFacing ? texel * back_gain : texel * front_gain + texel.g * front_sheen;
#else
    vec3 tint = TINTED ? surface_tint : vec3(1.0);
    vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
#if defined(UNLIT)
    return texel * pow(color.rgb * tint, vec3(1.0 / 2.2));
#elif defined(TOON)
    float light = (dot(facing, lights[0]) - shade_edge.x) / max(shade_edge.y - shade_edge.x, 1e-3);
    return texel * pow(mix(shade_color, color.rgb, clamp(light, 0.0, 1.0)), vec3(1.0 / 2.2));
#elif defined(NORMAL_MAPPED)
    return displayed(texel, tint, shade(mapped(facing), exposure));
#else
    return displayed(texel, tint, shade(facing, exposure));
#endif
#endif
}

void main() {
    vec4 texel = texture(base_color, uv);
#ifdef CLAY
    texel.rgb = paint;
#endif
    if (HAS_IRIS) texel.rgb *= iris_shade();
    vec3 shown = lit(texel.rgb);  // Before any discard, after which derivatives are undefined.
    float alpha = 1.0;
#if defined(ALPHA_MASK)
    if (texel.a * color.a < 0.5) discard;
#elif defined(ALPHA_BLEND)
    alpha = texel.a * color.a;
    if (alpha < 0.02) discard;
#endif
    pixel = vec4(shown, 1.0) * alpha;
}
