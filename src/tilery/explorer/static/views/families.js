// The list of views. Each one's code is fetched when it is first opened, since a view needs only
// about a third of the page's modules, and the first picture would wait for them all.

/** @import { Families } from "../shell/shell.js" */

/** Each family's views, by the names that links use. @type {Families} */
export const FAMILIES = {
  Tilings: {
    plane: { title: "Plane", load: async () => (await import("./tilings/plane.js")).Plane },
    draw: { title: "Draw", load: async () => (await import("./draw/draw.js")).Draw },
    labyrinth: {
      title: "Maze",
      load: async () => (await import("./tilings/labyrinth.js")).Labyrinth,
    },
    lay: { title: "Lay", load: async () => (await import("./tilings/lay.js")).Lay },
  },
  Floor: {
    plan: { title: "Floor plan", load: async () => (await import("./floor/plan.js")).Plan },
    cut: { title: "Cut sheet", load: async () => (await import("./floor/cut.js")).Cut },
  },
  Wang: {
    terrain: { title: "Terrain", load: async () => (await import("./terrain/terrain.js")).Terrain },
    landscape: {
      title: "Landscape",
      load: async () => (await import("./terrain/landscape.js")).Landscape,
    },
    learn: { title: "Learn", load: async () => (await import("./wang/learn.js")).Learn },
    maze: { title: "Maze", load: async () => (await import("./wang/maze.js")).Maze },
    stage: { title: "Stage", load: async () => (await import("./wang/array.js")).RandomArray },
  },
  Palago: {
    board: { title: "Board", load: async () => (await import("./palago/board.js")).Board },
    play: { title: "Play", load: async () => (await import("./palago/play.js")).Play },
    creature: {
      title: "Creature",
      load: async () => (await import("./palago/creatures.js")).Creature,
    },
    zoo: { title: "Zoo", load: async () => (await import("./palago/creatures.js")).Zoo },
  },
};
