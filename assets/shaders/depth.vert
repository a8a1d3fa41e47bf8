// The character as a distant light sees it.

layout(location = 0) in vec3 position;

uniform mat3 view;
uniform vec3 centre;

void main() {
    gl_Position = vec4(view * (position - centre), 1.0);
}
