out vec4 pixel;  // With premultiplied alpha.

void main() {
    pixel = vec4(0.05, 0.09, 0.16, 1.0) * 0.55;
}
