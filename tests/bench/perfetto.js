// node perfetto.js ENGINE_FOLDER TRACE ANSWER
// Loads a trace into Perfetto's WASM engine, and writes "seconds spans summed-duration". Start-up is not timed.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');

const [folder, trace, answer] = process.argv.slice(2);

// Methods and fields of the engine's protocol-buffer interface, TraceProcessorRpc.
const Method = {append: 1, finalize: 2, query: 3};
const Field = {message: 1, sequence: 1, request: 2, traceBytes: 101, queryArguments: 103, sql: 1};

function varint(value) {
    return value < 0x80 ? [value] : [0x80 | (value & 0x7f), ...varint(value >>> 7)];
}
const numberField = (field, value) => Buffer.from([...varint(field << 3), ...varint(value)]);
const bytesField = (field, bytes) => Buffer.concat([Buffer.from([...varint((field << 3) | 2), ...varint(bytes.length)]), bytes]);

// The bundle expects to be a web worker that fetches its WASM file.
function loadEngine() {
    globalThis.self = globalThis;
    globalThis.location = {href: 'file:///'};
    globalThis.importScripts = () => {};
    globalThis.XMLHttpRequest = function () {
        this.open = (_verb, url) => (this.response = fs.readFileSync(path.join(folder, path.basename(url))));
        this.send = () => {};
    };
    vm.runInThisContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'));
}

class Connection {
    #sequence = 0;
    #reply = '';

    constructor() {
        globalThis.onmessage({data: this});
    }

    postMessage(bytes) {
        this.#reply += Buffer.from(bytes).toString('latin1');
    }

    call(method, argument = Buffer.alloc(0)) {
        this.#reply = '';
        const request = [numberField(Field.sequence, this.#sequence++), numberField(Field.request, method), argument];
        this.onmessage({data: bytesField(Field.message, Buffer.concat(request))});
        return this.#reply;
    }

    query(sql) {
        return this.call(Method.query, bytesField(Field.queryArguments, bytesField(Field.sql, Buffer.from(sql))));
    }
}

function measure() {
    const engine = new Connection();
    engine.query('select 0');
    const start = performance.now();
    const file = fs.openSync(trace);
    const piece = Buffer.alloc(32 << 20);
    for (let size = fs.readSync(file, piece); size > 0; size = fs.readSync(file, piece))
        engine.call(Method.append, bytesField(Field.traceBytes, piece.subarray(0, size)));
    engine.call(Method.finalize);
    const seconds = (performance.now() - start) / 1000;
    const reply = engine.query(`select printf('totals %d %d.', count(*), sum(dur)) as totals from slice`);
    fs.writeFileSync(answer, `${seconds} ${/totals (\d+ \d+)\./.exec(reply)[1]}\n`);
    process.exit();
}

loadEngine();
setImmediate(measure);
