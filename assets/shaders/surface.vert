#include "lighting.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec4 exposure_shut;
layout(location = 4) in vec4 exposure_open;
layout(location = 5) in vec3 vertex_paint;

uniform mat4 camera;
uniform float mouth_open;

out vec2 uv;
out vec3 paint;
#ifdef LIT_BY_VERTEX
out vec4 front_light;
out float back_light;
#else
out vec3 normal;
out vec4 exposure;
#endif

void main() {
    gl_Position = camera * vec4(position, 1.0);
    uv = vertex_uv;
    paint = vertex_paint;
    vec3 unit_normal = vertex_normal * inversesqrt(dot(vertex_normal, vertex_normal) + 1e-36);
    vec4 reaching = mix(exposure_shut, exposure_open, mouth_open);
#ifdef LIT_BY_VERTEX
    front_light = shade(unit_normal, reaching);
    back_light = DOUBLE_SIDED ? shade(-unit_normal, reaching).g : 0.0;
#else
    normal = unit_normal;
    exposure = reaching;
#endif
}
