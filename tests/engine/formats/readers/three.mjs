// Plays an animation of each file in three.js, and prints the weights and the joints' turns at some times.
// With `avatar`, the file is a VRM Animation, and three-vrm plays it on that avatar.
import fs from "fs";
import * as THREE from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { VRMAnimationLoaderPlugin, createVRMAnimationClip } from "@pixiv/three-vrm-animation";

globalThis.self = globalThis.window = globalThis;
THREE.TextureLoader.prototype.load = (url, loaded) => {
  const texture = new THREE.Texture();
  queueMicrotask(() => loaded?.(texture));
  return texture;
};

const bytes = (path) => new Uint8Array(fs.readFileSync(path)).buffer;

async function open({ path, name, avatar }) {
  const loader = new GLTFLoader();
  if (avatar) {
    loader.register((parser) => new VRMLoaderPlugin(parser)).register((parser) => new VRMAnimationLoaderPlugin(parser));
    const { vrm } = (await loader.parseAsync(bytes(avatar), "")).userData;
    const [animation] = (await loader.parseAsync(bytes(path), "")).userData.vrmAnimations;
    return { scene: vrm.scene, clip: createVRMAnimationClip(animation, vrm), vrm };
  }
  const file = path.endsWith(".fbx") ? new FBXLoader().parse(bytes(path), "") : await loader.parseAsync(bytes(path), "");
  return { scene: file.scene ?? file, clip: file.animations.find((clip) => clip.name === name) };
}

async function play(job) {
  const { scene, clip, vrm } = await open(job);
  const nodes = [];
  scene.traverse((node) => nodes.push(node));
  const turn = (node) => node.getWorldQuaternion(new THREE.Quaternion());
  const rests = nodes.map((node) => turn(node).invert());
  const mixer = new THREE.AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(THREE.LoopOnce);
  action.clampWhenFinished = true;
  const found = { seconds: clip.duration, weights: {}, turns: {}, places: {} };
  job.times.forEach((time, frame) => {
    action.reset().play();
    mixer.setTime(time);
    vrm?.update(0);
    const note = (table, name, value) => ((found[table][name] ??= [])[frame] = value);
    nodes.forEach((node, index) => {
      for (const [name, target] of Object.entries(node.morphTargetDictionary ?? {})) {
        note("weights", name, node.morphTargetInfluences[target]);
      }
      note("turns", node.name, turn(node).multiply(rests[index]).toArray());
      note("places", node.name, node.getWorldPosition(new THREE.Vector3()).toArray());
    });
  });
  return found;
}

const results = [];
for (const job of JSON.parse(fs.readFileSync(0, "utf-8"))) results.push(await play(job));
process.stdout.write(JSON.stringify(results));
