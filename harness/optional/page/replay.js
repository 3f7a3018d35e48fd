"use strict";
// Draws recorded positions. The rules of the game are not here.

const canvas = byId("canvas");
const pen = canvas.getContext("2d");
const OUTCOME_SECONDS = 2.5; // for which the last frame stays, at any speed
const LEAD_SECONDS = 3; // of play that is shown before a point
const CHAMPION_RING = "#ff9f1c";

const art = {};
// The reader's choices, which outlast any generation that lacks them.
const chosen = { scene: null, rank: null, isChampion: false };
let recording = null;
let scene = null;
let clock = 0; // in frames, with a fraction
let lingered = 0; // seconds on the last frame
let playing = false;
let requests = 0;

// A track's columns are its scores, then x, y, tilt and pose for each of its sprites.
async function unpack(index) {
  const track = recording.tracks[index];
  const values = new Int32Array(await inflated(track.changes).arrayBuffer());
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

function marksAt(track, frame) {
  const marks = frame === track.frames ? (track.marks ?? []) : [];
  return marks.map(([name, x, y, tilt, pose]) => ({ picture: art[name][pose], x, y, tilt }));
}

function drawSprites(sprites, opacity = 1) {
  for (const { picture, x, y, tilt } of sprites) {
    const [width, height] = [picture.width / recording.detail, picture.height / recording.detail];
    pen.save();
    pen.globalAlpha = opacity;
    pen.translate(x, y);
    pen.rotate((tilt * Math.PI) / 180);
    pen.drawImage(picture, -width / 2, -height / 2, width, height);
    pen.restore();
  }
}

function drawRings(track, frame, colour) {
  const sprites = spritesAt(track, frame);
  pen.strokeStyle = colour;
  pen.lineWidth = recording.size[1] / 150;
  for (const { picture, x, y } of recording.ringed.map((index) => sprites[index])) {
    pen.beginPath();
    pen.arc(x, y, (0.6 * Math.max(picture.width, picture.height)) / recording.detail + 2, 0, 2 * Math.PI);
    pen.stroke();
  }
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

const followedRank = () => byId("ringed").selectedIndex;
const nameOf = (rank) => (rank === scene.champion ? "Champion" : `No. ${rank + 1}`);
const shownTracks = () => (byId("alone").checked ? [scene.players[followedRank()]] : scene.players);
const lastFrame = () => Math.max(...shownTracks().map((track) => track.frames));

// A bird that has cleared its course is still alive, but a finished match is over.
function isOn(track, frame) {
  return frame < track.frames || Boolean(track.cut) || (recording.isRace && !track.lost);
}

function draw() {
  const frame = Math.min(Math.floor(clock), lastFrame());
  drawPlayers(frame);
  byId("frame").max = lastFrame();
  byId("frame").value = byId("frame-number").value = frame;
  describe(frame);
}

// The followed player comes last, so that nothing covers it.
function drawPlayers(frame) {
  const followed = scene.players[followedRank()];
  const champion = scene.players[scene.champion];
  const isInView = frame <= followed.frames || !recording.isRace;
  const others = shownTracks().filter((track) => track !== followed || !isInView);
  drawSprites(spritesAt(scene.scenery, frame));
  for (const track of others) {
    if (frame > track.frames) continue;
    drawSprites(spritesAt(track, frame), recording.isRace ? 0.5 : 0.18);
    if (track === champion) drawRings(track, frame, CHAMPION_RING);
  }
  for (const track of others) {
    if (recording.isRace && track.lost && frame >= track.frames) drawDeath(track, frame);
  }
  if (isInView) {
    drawSprites(spritesAt(followed, frame));
    drawRings(followed, frame, followed === champion ? CHAMPION_RING : "white");
    drawSprites(marksAt(followed, frame));
  }
}

function describe(frame) {
  const followed = scene.players[followedRank()];
  const name = nameOf(followedRank());
  const shown = shownTracks();
  const on = shown.filter((track) => isOn(track, frame));
  const [first, second] = [0, 1].map((column) => followed.read(column, frame));
  byId("status").textContent = [
    scene.title,
    followed.scores > 1
      ? `The opponent has ${first}, ${name.toLowerCase()} has ${second}`
      : `${name}'s ${recording.scoreNoun}: ${first}`,
    shown.length > 1 ? `${on.length} of ${shown.length} ${recording.playing}` : "Shown alone",
  ].join("\n");
  const isOver = frame >= followed.frames;
  const when = frame > followed.frames ? `, back in frame ${followed.frames}` : "";
  const sentences = [followed.cut, isOver && `${name}${when}: ${followed.ending}.`];
  const ending = sentences.filter(Boolean).join(" ");
  if (byId("ending").textContent !== ending) byId("ending").textContent = ending; // it is read aloud
  byId("ending").classList.toggle("over", isOver);
}

function drawNetwork() {
  const { generation } = scene;
  const rank = followedRank();
  const network = recording.networks[generation.networks[rank]];
  byId("network").hidden = !network;
  if (!network) return;
  const shape = recording.shapes[network.shape];
  byId("diagram").replaceChildren(networkPicture(network, shape, recording.grid));
  byId("network-size").textContent = `${nameOf(rank)} has a fitness of ${generation.fitness[rank]}, with ${shape.size}.`;
  byId("rule").textContent = network.rule;
  byId("sums").textContent = network.key;
}

function setOptions(id, labels, index) {
  if (labels.join() !== [...byId(id).options].map((option) => option.text).join()) {
    byId(id).replaceChildren(...labels.map((label) => new Option(label)));
  }
  byId(id).selectedIndex = index;
}

// Where the reader's scenario is among these. Its number moves when older ones are dropped.
function chosenSceneIn(scenes) {
  const alike = scenes.filter((other) => other.label === chosen.scene?.label);
  const found = alike.find((other) => other.number === chosen.scene.number) ?? alike[0];
  return found ? scenes.indexOf(found) : scenes.length - 1;
}

// Shows the slider's generation, or else the killer.
async function load(generation = recording.generations[byId("generation").value]) {
  const request = ++requests;
  byId("replay").ariaBusy = "true";
  const { number, champion, note, scenes } = generation;
  const isKiller = generation === recording.killer;
  const index = chosenSceneIn(scenes);
  chosen.scene ??= scenes[index];
  const [scenery, ...players] = await Promise.all(
    [scenes[index].scenery, ...scenes[index].players].map(unpack),
  );
  if (request !== requests) return; // the viewer has scrubbed on
  const names = players.map((_, at) => (at === champion ? "the champion" : `no. ${at + 1} by fitness`));
  setOptions("scene", scenes.map((scene) => (isKiller ? scene.label : `${scene.number}: ${scene.label}`)), index);
  setOptions("ringed", names, Math.min(chosen.rank ?? champion ?? 0, players.length - 1));
  byId("generation").ariaValueText = byId("generation-number").value = String(number);
  const absence = chosen.isChampion && champion === null ? "The champion is not among those shown." : "";
  byId("left-out").textContent = `${absence} ${note}`.trim();
  const title = isKiller ? "The shortest killer" : `Generation ${number}`;
  scene = { generation, title, champion, scenery, players, isKiller };
  clock = lingered = 0;
  showFollowed();
  byId("replay").ariaBusy = "false";
}

function moveGeneration(step) {
  byId("generation").stepUp(step);
  load();
}

function goToChampion() {
  byId("generation").value = recording.generations.findIndex((generation) => generation.number === recording.born);
  chosen.rank = null;
  chosen.isChampion = true;
}

// Whether play goes on by itself. It never leaves a champion that the reader has chosen to follow.
function hasNext() {
  const next = recording.generations[Number(byId("generation").value) + 1];
  return !scene.isKiller && Boolean(next) && !(chosen.isChampion && scene.champion !== null && next.champion === null);
}

// Plays the last seconds before the followed match's next point, or its first again.
function playNextPoint() {
  const points = pointsOf(scene.players[followedRank()]);
  const lead = LEAD_SECONDS * recording.frameRate;
  showFrame((points.find((frame) => frame - lead > clock) ?? points[0]) - lead);
  setPlaying(true);
}

function pointsOf(track) {
  const total = (frame) => track.read(0, frame) + track.read(1, frame);
  const frames = Array.from({ length: track.frames }, (_, frame) => frame + 1);
  return frames.filter((frame) => total(frame) !== total(frame - 1));
}

function showFollowed() {
  byId("point").hidden = recording.isRace;
  byId("point").disabled = recording.isRace || !pointsOf(scene.players[followedRank()]).length;
  draw();
  drawNetwork();
}

function showFrame(frame) {
  setPlaying(false);
  clock = Math.max(0, Math.min(frame, lastFrame()));
  lingered = 0;
  draw();
}

function setPlaying(now) {
  playing = now;
  if (playing && clock >= lastFrame()) {
    if (hasNext()) moveGeneration(1);
    else clock = 0;
  }
  byId("play").textContent = playing ? "Pause" : "Play";
}

function animate(before, now) {
  if (playing && byId("replay").ariaBusy === "false") {
    const seconds = Math.min(now - before, 250) / 1000; // so that a hidden tab does not skip ahead
    if (clock < lastFrame()) {
      clock += seconds * recording.frameRate * byId("speed").value;
      draw();
    } else if (!hasNext()) showFrame(clock);
    else if (lingered < OUTCOME_SECONDS) lingered += seconds;
    else moveGeneration(1);
  }
  requestAnimationFrame((next) => animate(now, next));
}

// The keys work from any part of the replay, but for those that the focused control itself uses.
function isControlsOwnKey({ target, key }) {
  if (target.matches("select")) return true;
  if (target.matches("[type=range]")) return key !== " ";
  return target !== canvas && key === " ";
}

// Shortcuts are the browser's. So is every key once the reader has scrolled on.
function isBrowsersKey({ altKey, ctrlKey, metaKey, shiftKey }) {
  const { top, bottom } = canvas.getBoundingClientRect();
  const middle = (top + bottom) / 2;
  return altKey || ctrlKey || metaKey || shiftKey || middle < 0 || middle > innerHeight;
}

async function start() {
  recording = await inflated(byId("recording").textContent).json();
  const [width, height] = recording.size;
  byId("replay").classList.toggle("broad", width > height);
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
  byId("scene").onchange = () => {
    chosen.scene = scene.generation.scenes[byId("scene").selectedIndex];
    load(scene.generation);
  };
  byId("ringed").onchange = () => {
    chosen.isChampion = followedRank() === scene.champion;
    chosen.rank = chosen.isChampion ? null : followedRank();
    showFollowed();
  };
  byId("point").onclick = playNextPoint;
  byId("alone").onchange = draw;
  byId("champion").textContent = `Champion: generation ${recording.born}`;
  byId("champion").onclick = () => {
    goToChampion();
    load();
    canvas.focus({ preventScroll: true });
  };
  if (recording.killer) {
    byId("killer").onclick = async () => {
      goToChampion();
      await load(recording.killer);
      byId("replay").scrollIntoView();
      canvas.focus({ preventScroll: true });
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
  byId("replay").onkeydown = (event) => {
    if (event.key in keys && !isControlsOwnKey(event) && !isBrowsersKey(event)) {
      event.preventDefault();
      keys[event.key]();
    }
  };
  // Not where the replay is further down, or in a notebook, whose own keys it would take.
  const isFirstThing = window === top && canvas.getBoundingClientRect().top < innerHeight;
  if (isFirstThing) canvas.focus({ preventScroll: true, focusVisible: false });
  requestAnimationFrame((now) => animate(now, now));
}

addEventListener("DOMContentLoaded", start); // the killer's button is further down
