// Three soft lights and a sky. Software GL runs this too, so it has one texture read and no pow or exp.

in vec3 normal;
in vec2 uv;
in vec4 exposure;  // How much of the key, fill, rim and sky light arrives.

uniform sampler2D base_color;
uniform vec4 color;
uniform float roughness;
uniform vec3 to_eye;  // One direction for every pixel, which a long lens allows.
uniform mat3 lights;

out vec4 pixel;

const vec3 KEY = vec3(1.00, 0.95, 0.89) * 0.95;
const vec3 FILL = vec3(0.90, 0.93, 1.00) * 0.30;
const vec3 RIM = vec3(0.80, 0.88, 1.00) * 0.70;
const vec3 SKY = vec3(0.30, 0.31, 0.34);
const vec3 GROUND = vec3(0.19, 0.16, 0.14);

vec3 to_linear(vec3 srgb) {
    return srgb * srgb * (0.73 + 0.27 * srgb);
}

// Rolls highlights off, and encodes for the display.
vec3 to_display(vec3 light) {
    vec3 root = sqrt(light * inversesqrt(1.0 + 0.55 * light * light));
    return min(root * (1.14 - 0.14 * root), 1.0);
}

// Light spreads under skin, and farthest in the colours that it absorbs least, so the edge of a shadow is warm.
vec3 diffuse(float facing, float reached, vec3 albedo) {
    vec3 wrap = 0.12 + 0.5 * albedo;
    vec3 lit = max((facing + wrap) / (1.0 + wrap), 0.0);
    return lit * (0.55 + 0.45 * lit) * reached * (1.0 + 0.7 * albedo * (1.0 - reached));
}

// GGX, with a core that is capped as a light of some size would cap it.
float specular(vec3 n, vec3 to_light) {
    vec3 halfway = normalize(to_light + to_eye + 1e-5);
    float width = max(roughness * roughness, 0.035), aligned = dot(n, halfway), grazing = 1.0 - dot(halfway, to_eye);
    float spread = width / (1.0 + aligned * aligned * (width * width - 1.0));
    float fresnel = 0.035 + 0.5 * grazing * grazing * grazing;
    return 0.25 * spread * spread * fresnel * clamp(2.0 * dot(n, to_light), 0.0, 1.0);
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
    vec3 albedo = to_linear(texel.rgb) * color.rgb;
    vec3 n = normalize(gl_FrontFacing ? normal : -normal);
    vec3 facing = n * lights;

    vec3 light = KEY * diffuse(facing.x, exposure.x, albedo)
        + FILL * diffuse(facing.y, exposure.y, albedo)
        + RIM * max(facing.z, 0.0) * exposure.z
        + mix(GROUND, SKY, 0.5 + 0.5 * n.y) * (0.04 + exposure.w * (1.0 + albedo * (1.0 - exposure.w)));
    vec3 shine = KEY * specular(n, lights[0]) * exposure.x
        + 0.5 * FILL * specular(n, lights[1]) * exposure.y
        + RIM * specular(n, lights[2]) * exposure.z;
    pixel = vec4(to_display(albedo * light + shine), 1.0) * alpha;
}
