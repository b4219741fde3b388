// localStorage where the browser allows it, as it may not in a cross-site frame; otherwise this page's memory.
const PREFIX = "kolisten:";
const unsaved = new Map();

export function remember(name, value) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
    unsaved.delete(name);
  } catch {
    unsaved.set(name, value);
  }
}

export function recall(name) {
  try {
    return unsaved.get(name) ?? JSON.parse(localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

export function forget(name) {
  unsaved.delete(name);
  try {
    localStorage.removeItem(PREFIX + name);
  } catch {
    // It was never saved.
  }
}

export function namesUnder(folder) {
  let saved = [];
  try {
    saved = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
  } catch {
    // Only the unsaved ones exist.
  }
  const names = [...saved.map((name) => name.slice(PREFIX.length)), ...unsaved.keys()];
  return names.filter((name) => name.startsWith(folder)).map((name) => name.slice(folder.length));
}

export const outlivesPage = (name) => !unsaved.has(name);
