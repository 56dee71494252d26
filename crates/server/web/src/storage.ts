// A browser may deny storage to a frame of another site. What is stored then lasts as long as the page.

type Store = Pick<Storage, "getItem" | "setItem" | "removeItem">;

function orMemory(name: "sessionStorage" | "localStorage"): Store {
  try {
    return window[name];
  } catch {
    const items = new Map<string, string>();
    return {
      getItem: (key) => items.get(key) ?? null,
      setItem: (key, value) => void items.set(key, value),
      removeItem: (key) => void items.delete(key),
    };
  }
}

export const tabStorage = orMemory("sessionStorage");
export const browserStorage = orMemory("localStorage");
