#include "lighting.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec4 exposure_shut;
layout(location = 4) in vec4 exposure_open;
layout(location = 5) in vec3 vertex_paint;
layout(location = 6) in vec3 vertex_tint;
layout(location = 7) in vec2 vertex_iris;

uniform mat4 camera;
uniform float mouth_open;
uniform vec3 typical;  // Among the texels.

out vec2 uv;
out vec3 paint;
out vec2 iris;
#ifdef LIT_BY_VERTEX
out vec3 front_gain;
out vec3 front_sheen;
out vec3 back_gain;
#else
out vec3 point;
out vec3 normal;
out vec4 exposure;
out vec3 surface_tint;
#endif

void main() {
    gl_Position = camera * vec4(position, 1.0);
    uv = vertex_uv;
    paint = vertex_paint;
    iris = vertex_iris;
    vec3 unit_normal = vertex_normal * inversesqrt(dot(vertex_normal, vertex_normal) + 1e-36);
    vec4 reaching = mix(exposure_shut, exposure_open, mouth_open);
#ifdef LIT_BY_VERTEX
    // A typical texel is taken all the way to the display here, which leaves each pixel only to scale it.
    vec3 tint = TINTED ? vertex_tint : vec3(1.0);
    vec4 light = shade(unit_normal, reaching);
    vec3 matte = displayed(typical, tint, vec4(light.rgb, 0.0));
    front_gain = matte / typical;
    front_sheen = (displayed(typical, tint, light) - matte) / typical.g;
    back_gain = DOUBLE_SIDED ? displayed(typical, tint, shade(-unit_normal, reaching)) / typical : vec3(0.0);
#else
    point = position;
    normal = unit_normal;
    exposure = reaching;
    surface_tint = vertex_tint;
#endif
}
