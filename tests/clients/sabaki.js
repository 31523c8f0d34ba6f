// Drive an engine as Sabaki does, through its own controller, and print what was seen as JSON.
// Usage: node sabaki.js PACKAGE ENGINE [ARGUMENT...]

const [library, engine, ...engineArguments] = process.argv.slice(2)
const {Command, ControllerStateTracker} = require(library)

const tracker = ControllerStateTracker.fromController(engine, engineArguments)
const {controller} = tracker
const seen = {sent: [], failed: [], stderr: []}

controller.on('command-sent', ({command}) => seen.sent.push(Command.toString(command)))
controller.on('response-received', ({command, response}) => response.error && seen.failed.push(command.name))
controller.on('stderr', ({content}) => seen.stderr.push(content))
controller.on('stopped', ({signal}) => (seen.status = signal))

const send = async (line, onLine) => (await controller.sendCommand(Command.fromString(line), onLine)).content
const sync = (boardsize, lines) => tracker.sync({komi: 0.5, boardsize, history: lines.map(Command.fromString)})
const stones = async () => [await send('list_stones b'), await send('list_stones w')]

async function main() {
  seen.handshake = await Promise.all(['name', 'version', 'protocol_version', 'list_commands'].map(line => send(line)))

  const opening = ['set_free_handicap C3 G7', 'play W E5', 'play B C7', 'play W G3']
  await sync([9, 9], opening)
  seen.handicap = await stones()

  seen.generated = []
  await send('kata-genmove_analyze B 50', ({line}) => seen.generated.push(line))
  await send('genmove W')
  seen.tracked = tracker.state.history.slice(opening.length).map(command => command.args)
  seen.played = await stones()

  await sync([9, 9], opening)
  seen.undone = await stones()

  let interruption
  seen.reports = []
  await send('kata-analyze B 5', ({line}) => {
    if (line.startsWith('info ') && seen.reports.push(line) === 2) interruption = send('protocol_version')
  })
  seen.interruption = await interruption

  await sync([7, 5], ['play W G5', 'play W A1'])
  seen.oblong = await stones()

  await controller.stop(300000)
  console.log(JSON.stringify(seen))
}

main().catch(error => {
  console.error(error)
  process.exitCode = 1
  controller.kill()
})
