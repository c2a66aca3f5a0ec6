#include "root_format/ntuple_writer.hpp"

#include <ROOT/RNTupleModel.hxx>

#include "root_format/root_file.hpp"

namespace convoy::root_format {

NtupleWriter::NtupleWriter(TFile& file, const std::vector<io::Branch>& branches) {
  auto model = ROOT::RNTupleModel::Create();
  model->SetDescription("Written by Convoy");
  for (const io::Branch& branch : branches) {
    setters_.push_back(visit(branch.type, [&]<class T>(T) -> Setter {
      if (branch.counter.empty()) {
        return [field = model->MakeField<T>(branch.name)](const io::Values& values,
                                                          std::int64_t event) {
          *field = reinterpret_cast<const T*>(values.bytes.data())[event];
        };
      }
      return [field = model->MakeField<std::vector<T>>(branch.name)](const io::Values& values,
                                                                     std::int64_t event) {
        const auto* all = reinterpret_cast<const T*>(values.bytes.data());
        field->assign(all + values.offsets[event], all + values.offsets[event + 1]);
      };
    }));
  }
  ROOT::RNTupleWriteOptions options;
  options.SetCompression(file.GetCompressionSettings());
  writer_ = ROOT::RNTupleWriter::Append(std::move(model), eventsName, file, options);
}

void NtupleWriter::write(std::int64_t events, std::span<const io::Values> values) {
  for (std::int64_t event = 0; event < events; ++event) {
    for (std::size_t index = 0; index < setters_.size(); ++index)
      setters_[index](values[index], event);
    writer_->Fill();
  }
  writer_->CommitCluster();
}

void NtupleWriter::close() {
  writer_->CommitDataset();
  writer_.reset();
}

}  // namespace convoy::root_format
