"use strict";
// Draws recorded positions. The rules of the game are not here.

const byId = (id) => document.getElementById(id);
const recording = JSON.parse(byId("recording").textContent);
const canvas = byId("canvas");
const pen = canvas.getContext("2d");
const PAUSE_BETWEEN_GENERATIONS = 20; // frames

const art = {};
let scene = null;
let clock = 0; // in frames, with a fraction
let playing = false;
let requests = 0;

// A track's columns are the score, then x, y, tilt and pose for each of its sprites.
async function unpack(index) {
  const track = recording.tracks[index];
  const bytes = Uint8Array.from(atob(track.changes), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const values = new Int32Array(await new Response(stream).arrayBuffer());
  const length = track.frames + 1;
  for (let at = 0; at < values.length; at++) {
    if (at % length) values[at] += values[at - 1];
  }
  const read = (column, frame) =>
    values[column * length + Math.min(frame, track.frames)] / recording.precision;
  return { ...track, read };
}

function spritesAt(track, frame) {
  return track.names.map((name, index) => {
    const [x, y, tilt, pose] = [1, 2, 3, 4].map((column) => track.read(4 * index + column, frame));
    return { picture: art[name][pose], x, y, tilt };
  });
}

function drawSprites(track, frame, opacity) {
  for (const { picture, x, y, tilt } of spritesAt(track, frame)) {
    const [width, height] = [picture.width / recording.detail, picture.height / recording.detail];
    pen.save();
    pen.globalAlpha = opacity;
    pen.translate(x, y);
    pen.rotate((tilt * Math.PI) / 180);
    pen.drawImage(picture, -width / 2, -height / 2, width, height);
    pen.restore();
  }
}

function drawRing(track, frame) {
  const { picture, x, y } = spritesAt(track, frame)[0];
  pen.strokeStyle = "#ff9f1c";
  pen.lineWidth = recording.size[1] / 200;
  pen.beginPath();
  pen.arc(x, y, (0.6 * Math.max(picture.width, picture.height)) / recording.detail, 0, 2 * Math.PI);
  pen.stroke();
}

function draw() {
  const frame = Math.min(Math.floor(clock), scene.scenery.frames);
  const [champion] = scene.players;
  const present = scene.players.filter((track) => frame <= track.frames);
  drawSprites(scene.scenery, frame, 1);
  for (const track of present.toReversed()) drawSprites(track, frame, track === champion ? 1 : 0.5);
  if (present.includes(champion)) drawRing(champion, frame);

  const alive = scene.players.filter((track) => !(track.lost && frame >= track.frames));
  const highest = (score) => Math.max(...scene.players.map(score));
  byId("frame").value = frame;
  byId("overlay").textContent = [
    `Generation ${scene.number}`,
    `${alive.length} of ${scene.players.length} ${recording.playerNoun} alive`,
    `Best ${recording.scoreNoun}: ${highest((track) => track.score)}`,
    `Current ${recording.scoreNoun}: ${highest((track) => track.read(0, frame))}`,
  ].join("\n");
  byId("ending").textContent = frame >= champion.frames ? `Champion: ${champion.ending}.` : "";
}

async function load() {
  const request = ++requests;
  byId("replay").ariaBusy = "true";
  const { number, scenes } = recording.generations[byId("generation").value];
  const picked = byId("scene").selectedIndex;
  const index = picked < 0 ? scenes.length - 1 : Math.min(picked, scenes.length - 1);
  const [scenery, ...players] = await Promise.all(
    [scenes[index].scenery, ...scenes[index].players].map(unpack),
  );
  if (request !== requests) return; // the viewer has scrubbed on
  const labels = scenes.map((each, at) => `${at + 1}: ${each.label}`);
  if (labels.join() !== [...byId("scene").options].map((option) => option.text).join()) {
    byId("scene").replaceChildren(...labels.map((label) => new Option(label)));
  }
  byId("scene").selectedIndex = index;
  byId("frame").max = scenery.frames;
  byId("generation").ariaValueText = String(number);
  scene = { number, scenery, players };
  clock = 0;
  draw();
  byId("replay").ariaBusy = "false";
}

function moveGeneration(step) {
  byId("generation").stepUp(step);
  load();
}

function showFrame(frame) {
  setPlaying(false);
  clock = Math.max(0, Math.min(frame, scene.scenery.frames));
  draw();
}

function setPlaying(now) {
  playing = now;
  if (playing && clock >= scene.scenery.frames) clock = 0;
  byId("play").textContent = playing ? "Pause" : "Play";
}

function animate(before, now) {
  if (playing && byId("replay").ariaBusy === "false") {
    // Capped, so that returning to a hidden tab does not skip ahead.
    clock += (Math.min(now - before, 250) / 1000) * recording.frameRate * byId("speed").value;
    if (clock < scene.scenery.frames + PAUSE_BETWEEN_GENERATIONS) draw();
    else if (byId("generation").value === byId("generation").max) showFrame(clock);
    else moveGeneration(1);
  }
  requestAnimationFrame((next) => animate(now, next));
}

async function start() {
  const [width, height] = recording.size;
  const shown = Math.min(600 / height, 720 / width);
  canvas.parentElement.style.width = `${width * shown}px`;
  [canvas.width, canvas.height] = [width * shown * 2, height * shown * 2];
  pen.scale(shown * 2, shown * 2);
  for (const [name, poses] of Object.entries(recording.art)) {
    art[name] = poses.map((src) => Object.assign(new Image(), { src }));
    await Promise.all(art[name].map((picture) => picture.decode()));
  }
  byId("generation").max = recording.generations.length - 1;
  await load();

  byId("generation").oninput = byId("scene").onchange = load;
  byId("frame").oninput = () => showFrame(Number(byId("frame").value));
  byId("play").onclick = canvas.onclick = () => setPlaying(!playing);
  const keys = {
    " ": () => setPlaying(!playing),
    ArrowLeft: () => moveGeneration(-1),
    ArrowRight: () => moveGeneration(1),
    ArrowUp: () => showFrame(Math.floor(clock) + 1),
    ArrowDown: () => showFrame(Math.floor(clock) - 1),
  };
  canvas.onkeydown = (event) => {
    if (event.key in keys) {
      event.preventDefault();
      keys[event.key]();
    }
  };
  requestAnimationFrame((now) => animate(now, now));
}

start();
