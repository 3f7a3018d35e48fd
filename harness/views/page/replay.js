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

// A track's columns are its scores, then x, y, tilt and pose for each of its sprites.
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
    const [x, y, tilt, pose] = [0, 1, 2, 3].map((column) => track.read(track.scores + 4 * index + column, frame));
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

function drawRing(track, frame, colour) {
  const { picture, x, y } = spritesAt(track, frame)[0];
  pen.strokeStyle = colour;
  pen.lineWidth = recording.size[1] / 150;
  pen.beginPath();
  pen.arc(x, y, (0.6 * Math.max(picture.width, picture.height)) / recording.detail, 0, 2 * Math.PI);
  pen.stroke();
}

// A cross where a bird died, which is left behind with the pipes.
function drawDeath(track, frame) {
  const { x, y } = spritesAt(track, frame)[0];
  const left = x - recording.scrolling * (frame - track.frames);
  pen.beginPath();
  for (const side of [-7, 7]) {
    pen.moveTo(left - 7, y - side);
    pen.lineTo(left + 7, y + side);
  }
  for (const [colour, width] of [["white", 6], ["#b3121b", 3]]) {
    [pen.strokeStyle, pen.lineWidth] = [colour, width];
    pen.stroke();
  }
}

function draw() {
  const frame = Math.min(Math.floor(clock), scene.frames());
  const rank = byId("ringed").selectedIndex;
  const [ringed, isChampion] = [scene.players[rank], rank === scene.champion];
  const shown = byId("alone").checked ? [ringed] : scene.players;
  const isOn = (track) => frame < track.frames || (frame === track.frames && !track.lost);
  drawSprites(scene.scenery, frame, 1);
  for (const track of shown) {
    if (track !== ringed && isOn(track)) drawSprites(track, frame, recording.isRace ? 0.5 : 0.18);
  }
  if (frame <= ringed.frames || !recording.isRace) {
    drawSprites(ringed, frame, 1);
    drawRing(ringed, frame, isChampion ? "#ff9f1c" : "white");
  }
  const champion = scene.players[scene.champion];
  if (!isChampion && shown.includes(champion) && isOn(champion)) drawRing(champion, frame, "#ff9f1c");
  for (const track of shown) {
    if (recording.isRace && track.lost && frame >= track.frames) drawDeath(track, frame);
  }

  const name = isChampion ? "Champion" : `No. ${rank + 1}`;
  const [first, second] = [0, 1].map((column) => ringed.read(column, frame));
  byId("frame").max = scene.frames();
  byId("frame").value = byId("frame-number").value = frame;
  byId("status").textContent = [
    scene.title,
    ringed.scores > 1
      ? `The opponent has ${first}, ${name.toLowerCase()} has ${second}`
      : `${name}'s ${recording.scoreNoun}: ${first}`,
    shown.length > 1 ? `${shown.filter(isOn).length} of ${shown.length} ${recording.playing}` : "Shown alone",
  ].join("\n");
  byId("ending").textContent = frame >= ringed.frames ? `${name}: ${ringed.ending}.` : "";
}

function setOptions(id, labels, index) {
  if (labels.join() !== [...byId(id).options].map((option) => option.text).join()) {
    byId(id).replaceChildren(...labels.map((label) => new Option(label)));
  }
  byId(id).selectedIndex = index;
}

// Shows the slider's generation, or else the killer.
async function load(generation = recording.generations[byId("generation").value]) {
  const request = ++requests;
  byId("replay").ariaBusy = "true";
  const { number, champion, note, scenes } = generation;
  const isKiller = generation === recording.killer;
  const [picked, last] = [byId("scene").selectedIndex, byId("scene").length - 1];
  const index = picked === last ? scenes.length - 1 : Math.min(picked, scenes.length - 1);
  const [scenery, ...players] = await Promise.all(
    [scenes[index].scenery, ...scenes[index].players].map(unpack),
  );
  if (request !== requests) return; // the viewer has scrubbed on
  const names = players.map((_, at) => (at === champion ? "the champion" : `no. ${at + 1} by fitness`));
  const rank = scene?.generation === generation ? byId("ringed").selectedIndex : (champion ?? 0);
  setOptions("scene", scenes.map((each) => each.label), index);
  setOptions("ringed", names, rank);
  byId("generation").ariaValueText = byId("generation-number").value = String(number);
  byId("left-out").textContent = note;
  const title = isKiller ? "The shortest killer" : `Generation ${number}`;
  const frames = () => (byId("alone").checked ? players[byId("ringed").selectedIndex] : scenery).frames;
  scene = { generation, title, champion, scenery, players, frames, isKiller };
  clock = 0;
  draw();
  byId("replay").ariaBusy = "false";
}

function moveGeneration(step) {
  byId("generation").stepUp(step);
  load();
}

function goToChampion() {
  byId("generation").value = recording.generations.findIndex((each) => each.number === recording.born);
  scene.generation = null; // so that the champion is ringed afresh
}

const hasNext = () => !scene.isKiller && byId("generation").value !== byId("generation").max;

function showFrame(frame) {
  setPlaying(false);
  clock = Math.max(0, Math.min(frame, scene.frames()));
  draw();
}

function setPlaying(now) {
  playing = now;
  if (playing && clock >= scene.frames()) {
    if (hasNext()) moveGeneration(1);
    else clock = 0;
  }
  byId("play").textContent = playing ? "Pause" : "Play";
}

function animate(before, now) {
  if (playing && byId("replay").ariaBusy === "false") {
    // Capped, so that returning to a hidden tab does not skip ahead.
    clock += (Math.min(now - before, 250) / 1000) * recording.frameRate * byId("speed").value;
    if (clock < scene.frames() + PAUSE_BETWEEN_GENERATIONS) draw();
    else if (hasNext()) moveGeneration(1);
    else showFrame(clock);
  }
  requestAnimationFrame((next) => animate(now, next));
}

async function start() {
  const [width, height] = recording.size;
  const shown = Math.min(600 / height, 720 / width);
  canvas.style.setProperty("--shape", width / height);
  [canvas.width, canvas.height] = [width * shown * 2, height * shown * 2];
  pen.scale(shown * 2, shown * 2);
  for (const [name, poses] of Object.entries(recording.art)) {
    art[name] = poses.map((src) => Object.assign(new Image(), { src }));
    await Promise.all(art[name].map((picture) => picture.decode()));
  }
  byId("generation").max = recording.generations.length - 1;
  await load();

  byId("generation").oninput = () => load();
  byId("scene").onchange = () => load(scene.generation);
  byId("ringed").onchange = byId("alone").onchange = draw;
  byId("champion").textContent = `Champion: generation ${recording.born}`;
  byId("champion").onclick = () => {
    goToChampion();
    load();
  };
  if (recording.killer) {
    byId("killer").onclick = async () => {
      goToChampion();
      await load(recording.killer);
      byId("replay").scrollIntoView();
      setPlaying(true);
    };
  }
  byId("frame").oninput = () => showFrame(Number(byId("frame").value));
  byId("play").onclick = canvas.onclick = () => setPlaying(!playing);
  const keys = {
    " ": () => setPlaying(!playing),
    ArrowLeft: () => moveGeneration(-1),
    ArrowRight: () => moveGeneration(1),
    ArrowUp: () => showFrame(Math.floor(clock) + 1),
    ArrowDown: () => showFrame(Math.floor(clock) - 1),
  };
  const steps = {
    "generation-back": keys.ArrowLeft,
    "generation-on": keys.ArrowRight,
    "frame-back": keys.ArrowDown,
    "frame-on": keys.ArrowUp,
  };
  for (const [id, step] of Object.entries(steps)) byId(id).onclick = step;
  canvas.onkeydown = (event) => {
    if (event.key in keys) {
      event.preventDefault();
      keys[event.key]();
    }
  };
  requestAnimationFrame((now) => animate(now, now));
}

addEventListener("DOMContentLoaded", start); // the killer's button is further down
