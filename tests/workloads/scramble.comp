#version 450
// Each work group stirs one value, `rounds` times over.

layout(local_size_x = 1) in;
layout(constant_id = 0) const uint salt = 1;
layout(binding = 0) buffer Values { uint values[]; };
layout(push_constant) uniform Job { uint first; uint rounds; };

void main() {
    uint index = first + gl_WorkGroupID.x + gl_WorkGroupID.y * gl_NumWorkGroups.x;
    uint value = values[index] + index;
    // lavapipe ends a shader's loops after 65,535 passes in all, so each pass does several rounds.
    for (uint done = 0; done < rounds; done += 32) {
#define STIR value = (value ^ (value >> 7)) * 2654435761u + salt;
#define FOUR(step) step step step step
        FOUR(FOUR(STIR STIR))
    }
    values[index] = value;
}
