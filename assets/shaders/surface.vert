layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec4 vertex_exposure;

uniform mat4 camera;

out vec3 normal;
out vec2 uv;
out vec4 exposure;

void main() {
    gl_Position = camera * vec4(vertex_position, 1.0);
    normal = vertex_normal * inversesqrt(dot(vertex_normal, vertex_normal) + 1e-36);
    uv = vertex_uv;
    exposure = vertex_exposure;
}
