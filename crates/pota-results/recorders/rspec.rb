# Records what each example of RSpec did. `records.rs` describes the format.
#
# SPEC_OPTS makes RSpec load this file. It adds no formatter, because that would replace the
# project's own. It loads no library before the end, because Bundler may not have chosen one yet.
module PotaRecorder
  FOLDER = File.dirname(__FILE__)
  PATH = File.join(FOLDER, format("%020d-%d.json", Time.now.to_f * 1e6, Process.pid))
  START = Dir.pwd

  def self.quote(text)
    text = text.to_s.encode("UTF-8", invalid: :replace, undef: :replace).scrub
    '"' + text.gsub(/["\\\x00-\x1f]/) { |character| format("\\u%04x", character.ord) } + '"'
  end

  def self.write(state, tests = [], has_other_failure = false)
    File.write(PATH, <<-JSON)
      {"runner": "rspec", "folder": #{quote(START)}, "state": "#{state}",
       "has_other_failure": #{has_other_failure}, "tests": [#{tests.join(",")}]}
    JSON
  rescue StandardError
    # Without a record, pota reads the output instead.
    nil
  end

  def self.entry(file, titles, status, is_load_error)
    file = File.expand_path(file, START)
    %({"file": #{quote(file)}, "titles": [#{titles.map { |title| quote(title) }.join(",")}],
       "name": #{quote(titles.last || File.basename(file))}, "status": "#{status}",
       "is_load_error": #{is_load_error}})
  end

  def self.describe(example)
    result = example.execution_result
    status = result.status
    status = result.pending_exception ? :xfailed : :skipped if status == :pending
    status = :skipped if RSpec.configuration.dry_run?
    groups = example.example_group.parent_groups.reverse.map(&:description)
    # An example with no description gets one from its last matcher or its line, which both change.
    title = example.instance_variable_get(:@pota_is_unnamed) ? "example" : example.description
    entry(example.metadata[:rerun_file_path], groups + [title], status, false)
  end

  def start(count, *)
    @pota_count = count
    PotaRecorder.write("running") if pota_is_outermost?
    super
  end

  def example_started(example)
    example.instance_variable_set(:@pota_is_unnamed, example.metadata[:description].to_s.empty?)
    super
  end

  def notify_non_example_exception(_error, context)
    (@pota_errors ||= []) << context
    super
  end

  def finish
    pota_finish if pota_is_outermost?
    super
  end

  private

  def pota_is_outermost?
    ($pota_reporter ||= self).equal?(self)
  end

  def pota_finish
    has_quit = $!.is_a?(SystemExit)
    ended = examples.select { |example| example.execution_result.status }
    tests = ended.map { |example| PotaRecorder.describe(example) }
    files = (@pota_errors || []).map { |context| context[/while loading (.+)\.\z/, 1] }
    tests += files.compact.map { |file| PotaRecorder.entry(file, [], :failed, true) }
    is_complete = files.none? && examples.size >= @pota_count.to_i
    state = is_complete ? "complete" : "stopped"
    PotaRecorder.write(has_quit ? "running" : state, tests, files.include?(nil))
  rescue StandardError
    PotaRecorder.write("stopped")
  end
end

# The processes that examples start do not load this file.
ENV["SPEC_OPTS"] = ENV["SPEC_OPTS"].to_s.sub(/--require \S+#{File.basename(__FILE__)} ?/, "")
ENV.delete("SPEC_OPTS") if ENV["SPEC_OPTS"].empty?
PotaRecorder.write("loading")
RSpec::Core::Reporter.prepend(PotaRecorder)
