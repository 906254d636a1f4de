export const amount = (count) => count.toLocaleString("en-US");
const seconds = (time) => (time < 1 ? `${Math.round(time * 1000)} ms` : `${time.toFixed(1)} s`);
const shown = ({ wall, cpu }) => (cpu ? `${seconds(wall)} (CPU ${seconds(cpu)})` : seconds(wall));

export const HEADER = "| Work | sessctl | Peer | Peer's figure | Ratio | Target | Met |\n|---|---|---|---|---|---|---|";

const line = (cells, isMet) => `| ${[...cells, isMet ? "yes" : "**no**"].join(" | ")} |`;

/** sessctl may take up to `most` times as long as the peer. */
export function within(most, work, own, peerName, peer) {
  const ratio = own.wall / peer.wall;
  return line([work, shown(own), peerName, shown(peer), `${ratio.toFixed(2)}x`, `within ${most}x`], ratio <= most);
}

/** The peer must take at least `least` times as long as sessctl. */
export function faster(least, work, own, peerName, peer) {
  const ratio = peer.wall / own.wall;
  return line([work, shown(own), peerName, shown(peer), `1/${ratio.toFixed(1)}`, `1/${least} or less`], ratio >= least);
}

export function memoryUnder(most, work, own, peerName, peer) {
  const [large, small] = [own, peer].map(({ memory }) => `${Math.round(memory)} MB`);
  const ratio = `${(own.memory / peer.memory).toFixed(2)}x`;
  return line([work, large, peerName, small, ratio, `under ${most} MB`], own.memory < most);
}

/** For round trips and bytes. */
export function countUnder(most, work, own, peerName = "", peer = undefined) {
  const against = peer === undefined ? ["", ""] : [amount(peer), `${(own / peer).toFixed(2)}x`];
  return line([work, amount(own), peerName, ...against, `under ${most}`], own < most);
}
