// Apache Jena's query engine and in-memory dataset, at the paths of a Fuseki dataset "/ds".
// Debian packages Jena without Fuseki. Run: java -cp JARS JenaServer.java PORT

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.jena.query.*;
import org.apache.jena.rdf.model.Model;
import org.apache.jena.rdf.model.ModelFactory;
import org.apache.jena.riot.Lang;
import org.apache.jena.riot.RDFDataMgr;
import org.apache.jena.riot.RDFParser;
import org.apache.jena.system.Txn;
import org.apache.jena.update.UpdateAction;

public class JenaServer {
    static final Dataset DATA = DatasetFactory.createTxnMem();

    public static void main(String[] arguments) throws IOException {
        var address = new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0]));
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(address, 0);
        server.createContext("/", JenaServer::answer);
        server.start();
    }

    static void answer(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
        String method = exchange.getRequestMethod(), path = exchange.getRequestURI().getPath();
        var fields = fields(method.equals("POST") ? body : exchange.getRequestURI().getRawQuery());
        var reply = new ByteArrayOutputStream();
        int status = 200;
        try {
            if (path.equals("/ds/sparql")) {
                Txn.executeRead(DATA, () -> query(fields.get("query"), reply));
            } else if (path.equals("/ds/update")) {
                Txn.executeWrite(DATA, () -> UpdateAction.parseExecute(fields.get("update"), DATA));
            } else if (path.equals("/ds/data") && method.equals("PUT")) {
                Model graph = ModelFactory.createDefaultModel();
                RDFParser.fromString(body).lang(Lang.TURTLE).parse(graph);
                Txn.executeWrite(DATA, () -> DATA.replaceNamedModel(fields.get("graph"), graph));
            } else {
                status = 404;
            }
        } catch (RuntimeException error) {
            status = 400;
            reply.writeBytes(error.toString().getBytes(StandardCharsets.UTF_8));
        }
        exchange.getResponseHeaders().add("Fuseki-Request-Id", "1");
        exchange.sendResponseHeaders(status, reply.size() == 0 ? -1 : reply.size());
        reply.writeTo(exchange.getResponseBody());
        exchange.close();
    }

    static void query(String text, ByteArrayOutputStream reply) {
        Query query = QueryFactory.create(text);
        try (QueryExecution run = QueryExecutionFactory.create(query, DATA)) {
            if (query.isSelectType()) {
                ResultSetFormatter.outputAsJSON(reply, run.execSelect());
            } else if (query.isAskType()) {
                ResultSetFormatter.outputAsJSON(reply, run.execAsk());
            } else {
                Model built = query.isConstructType() ? run.execConstruct() : run.execDescribe();
                RDFDataMgr.write(reply, built, Lang.NTRIPLES);
            }
        }
    }

    static Map<String, String> fields(String form) {
        var fields = new HashMap<String, String>();
        for (String pair : form == null ? new String[0] : form.split("&")) {
            String[] parts = (pair + "=").split("=", -1);
            fields.put(parts[0], URLDecoder.decode(parts[1], StandardCharsets.UTF_8));
        }
        return fields;
    }
}
