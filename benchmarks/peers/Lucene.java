import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.FSDirectory;

/** `build CORPUS FOLDER` indexes into one segment. `search FOLDER` answers batches from standard input. */
public class Lucene {
    static final Analyzer ANALYZER = new EnglishAnalyzer();

    static BufferedReader open(Path corpus) throws IOException {
        InputStream bytes = Files.newInputStream(corpus);
        bytes = corpus.toString().endsWith(".gz") ? new GZIPInputStream(bytes) : bytes;
        return new BufferedReader(new InputStreamReader(bytes, StandardCharsets.UTF_8));
    }

    static void build(Path corpus, Path folder) throws IOException {
        IndexWriterConfig config = new IndexWriterConfig(ANALYZER).setRAMBufferSizeMB(512).setUseCompoundFile(false);
        ObjectMapper json = new ObjectMapper();
        try (IndexWriter writer = new IndexWriter(FSDirectory.open(folder), config);
                BufferedReader lines = open(corpus)) {
            for (String line; (line = lines.readLine()) != null; ) {
                JsonNode row = json.readTree(line);
                Document document = new Document();
                document.add(new StringField("id", row.get("_id").asText(), Field.Store.YES));
                String body = row.path("title").asText() + "\n" + row.get("text").asText();
                document.add(new TextField("body", body, Field.Store.YES));
                writer.addDocument(document);
            }
            writer.forceMerge(1);
        }
    }

    static Query parse(String text) throws IOException {
        BooleanQuery.Builder query = new BooleanQuery.Builder();
        try (TokenStream tokens = ANALYZER.tokenStream("body", text)) {
            CharTermAttribute term = tokens.addAttribute(CharTermAttribute.class);
            for (tokens.reset(); tokens.incrementToken(); ) {
                query.add(new TermQuery(new Term("body", term.toString())), BooleanClause.Occur.SHOULD);
            }
            tokens.end();
        }
        return query.build();
    }

    /** A batch is a line "k count" and that many queries. The answer is the number of hits. */
    static void search(Path folder) throws IOException {
        IndexSearcher searcher = new IndexSearcher(DirectoryReader.open(FSDirectory.open(folder)));
        searcher.setQueryCache(null);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String head; (head = in.readLine()) != null; ) {
            int k = Integer.parseInt(head.split(" ")[0]), hits = 0;
            for (int count = Integer.parseInt(head.split(" ")[1]); count > 0; count--) {
                // Counting no further than k lets it prune from the start.
                hits += searcher.search(parse(in.readLine()), new TopScoreDocCollectorManager(k, k)).scoreDocs.length;
            }
            System.out.println(hits);
        }
    }

    public static void main(String[] arguments) throws IOException {
        IndexSearcher.setMaxClauseCount(1 << 16);
        if (arguments[0].equals("build")) {
            build(Path.of(arguments[1]), Path.of(arguments[2]));
        } else {
            search(Path.of(arguments[1]));
        }
    }
}
