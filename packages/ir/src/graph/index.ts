export { createGraph, type Graph } from './graph.js';
