// Three soft lights and a sky, for either stage. Software GL runs this too, so it has no pow and no exp.

uniform mat3 lights;  // The directions to the key, fill and rim lights.
uniform vec3 to_eye;  // One direction for the whole picture, which a long lens allows.
uniform vec3 albedo;  // The material's mean.
uniform vec4 color;
uniform float roughness;

const vec3 KEY = vec3(1.00, 0.96, 0.92) * 1.15;
const vec3 FILL = vec3(0.88, 0.93, 1.00) * 0.24;
const vec3 RIM = vec3(0.78, 0.87, 1.00) * 0.85;
const vec3 SKY = vec3(0.24, 0.26, 0.30);
const vec3 GROUND = vec3(0.16, 0.14, 0.13);
const vec3 BOUNCE = vec3(0.075, 0.045, 0.038);  // What reaches the inside of a mouth has come off flesh.
const vec3 CATCH_LIGHT = vec3(-0.28, 0.25, 0.7);

// Light spreads under skin, and farthest in the colours that it absorbs least, so the edge of a shadow is warm.
vec3 diffuse(float facing, float reached) {
    vec3 wrap = 0.1 + 0.35 * albedo;
    vec3 lit = max((facing + wrap) / (1.0 + wrap), 0.0);
    return lit * (0.55 + 0.45 * lit) * reached * (1.0 + 0.6 * albedo * (1.0 - reached));
}

// GGX, no tighter than a light of some size allows.
float specular(vec3 normal, vec3 to_light) {
    vec3 halfway = normalize(to_light + to_eye + 1e-5);
    float width = max(roughness * roughness, 0.1);
    float aligned = dot(normal, halfway), grazing = 1.0 - dot(halfway, to_eye);
    float spread = width / (1.0 + aligned * aligned * (width * width - 1.0));
    float fresnel = 0.045 + 0.4 * grazing * grazing * grazing;
    return 0.25 * spread * spread * fresnel * clamp(2.0 * dot(normal, to_light), 0.0, 1.0);
}

// The light that the surface's colour multiplies, and in alpha the light that glances off it.
// `exposure` is how much of the key, fill, rim and sky light arrives.
vec4 shade(vec3 normal, vec4 exposure) {
    vec3 facing = normal * lights;
    float sky = exposure.w;
    vec3 light = KEY * diffuse(facing.x, exposure.x)
        + FILL * diffuse(facing.y, exposure.y)
        + RIM * max(facing.z, 0.0) * exposure.z
        + mix(GROUND, SKY, 0.5 + 0.5 * normal.y) * sky * (1.0 + albedo * (1.0 - sky))
        + BOUNCE * (1.0 - sky);
    float shine = KEY.g * specular(normal, lights[0]) * exposure.x
        + 0.3 * FILL.g * specular(normal, lights[1]) * exposure.y
        + RIM.g * specular(normal, lights[2]) * exposure.z;
    // What is wet mirrors a lamp beside the camera, which gives an eye its catch-light from any angle.
    float wet = 1.0 - smoothstep(0.15, 0.25, roughness);
    shine += 1.5 * wet * exposure.x * smoothstep(0.9945, 0.998, dot(normal, normalize(to_eye + CATCH_LIGHT)));
    return vec4(light, shine);
}

vec3 to_linear(vec3 srgb) {
    return srgb * srgb * (0.73 + 0.27 * srgb);
}

// Rolls highlights off, and encodes for the display.
vec3 to_display(vec3 linear) {
    vec3 root = sqrt(linear / (1.0 + 0.3 * linear));
    return min(root * (1.16 - 0.12 * root), 1.0);
}

// What the display shows for a texel and a vertex colour under the result of `shade`.
vec3 displayed(vec3 texel, vec3 tint, vec4 light) {
    // Where a rough surface is dark it is hair or a crease, which a white sheen would turn grey.
    vec3 sheen = mix(vec3(1.0), 1.3 * texel * sqrt(tint), smoothstep(0.25, 0.6, roughness));
    return to_display(to_linear(texel) * color.rgb * tint * light.rgb + sheen * light.a);
}
